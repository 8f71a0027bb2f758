# The defaults. Override them with --config KEY=VALUE or --configfile FILE.

# Your own graph, run as the study `custom`. docs/inputs.md has the formats and further options.
edges: null
labels: null
features: null
text: null
directed: null # an edge list is undirected; other formats state their direction
bipartite: null
methods: null # such as [deepwalk, prone+neu]; by default those that suit the inputs and the size
tasks: null # of classification, link_prediction, recommendation, visualization; [] gives vectors only
seed: 0

# Run even what would take over a day, or fill the disk.
allow_large: false

# A folder or base URL with copies of the data sets, tried before their public addresses.
mirror: null # or the environment variable NRLFLOW_MIRROR

# On Linux, fork local jobs from one process that has the library imported. It saves each job a second.
fork_server: true

# Data sets and tasks that run only on request, such as [flickr, youtube].
opt_in: []

# Your own data sets and studies, written like those in studies/ (docs/studies.md).
datasets: {}
studies: {}
