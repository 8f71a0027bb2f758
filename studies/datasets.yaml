# The registered data sets; docs/datasets.md describes the keys. `title` is the papers' name for the graph.
# Files with a SHA-256 were compared with it. Those with another kind of checksum are unverified.

karate:
  title: Karate club
  credit: Zachary (1977), as shipped with networkx; the labels are the two factions.
  terms: Part of networkx (BSD licence).
  nodes: 34
  arcs: 156
  generator: karate

les_miserables:
  title: Les Misérables
  credit: Knuth (1993), as shipped with networkx; weights count shared scenes.
  terms: Part of networkx (BSD licence).
  nodes: 77
  arcs: 508
  generator: les_miserables

synthetic_citations:
  title: Synthetic citations
  credit: Synthetic. Generated from a fixed seed, with planted topics as labels and made-up words as text.
  terms: MIT licence.
  nodes: 400
  arcs: 3180
  generator: synthetic_citations

blogcatalog:
  title: BlogCatalog
  credit: Lei Tang and Huan Liu (KDD 2009).
  terms: From phanein/deepwalk, whose GPL 3 licence need not cover the data.
  nodes: 10312
  arcs: 667966
  files:
    mat:
      path: blogcatalog/blogcatalog.mat
      checksum: sha256:d4f4fb89ce1ccd4b7e2a183386c000773cc9362cc61f1be5b246a6d9c259da8f
      urls: ["https://raw.githubusercontent.com/phanein/deepwalk/6e6dff245e4692e9bea47e9017c1034e51afbf29/example_graphs/blogcatalog.mat"]

ppi:
  title: PPI
  credit: BioGRID interactions, prepared by Grover and Leskovec (KDD 2016).
  terms: From thunlp/OpenNE, whose MIT licence need not cover the data.
  nodes: 3890
  arcs: 76584
  files:
    mat:
      path: ppi/Homo_sapiens.mat
      checksum: sha256:8a32b88b0576276f02d7aaa3fd282e8617a3e6db8d39abb6212a283363bf1183
      urls: ["https://raw.githubusercontent.com/thunlp/OpenNE/8d1677706f3e6141de6bce41c6002c55c4304afa/data/PPI/Homo_sapiens.mat"]

wikipedia_pos:
  title: Wikipedia-POS
  credit: Matt Mahoney's Wikipedia text, prepared by Grover and Leskovec (KDD 2016).
  terms: From thunlp/OpenNE, whose MIT licence need not cover the data.
  nodes: 4777
  arcs: 184812
  files:
    mat:
      path: wikipedia_pos/POS.mat
      checksum: sha256:b40977b48dec1d5016af0f6d5d2bce6f1c1037ccab948c2bbe324cea16754835
      urls: ["https://raw.githubusercontent.com/thunlp/OpenNE/8d1677706f3e6141de6bce41c6002c55c4304afa/data/Wikipedia/POS.mat"]

cora:
  title: Cora
  credit: Sen et al. (2008), packed by Shchur et al. This is the Cora of NEU and TADW, with 2,708 nodes; CANE's is another graph.
  terms: From shchur/gnn-benchmark, whose MIT licence need not cover the data.
  nodes: 2708
  arcs: 10556
  directed: true
  files:
    npz:
      path: cora/cora.npz
      checksum: sha256:068e22d90c3849b4057dfb05851741428992af058efcd4e7ebb4186f3d581de2
      urls: ["https://raw.githubusercontent.com/shchur/gnn-benchmark/1e72912a0810cdf27ae54fd589a3b43358a2b161/data/npz/cora.npz"]

citeseer:
  title: Citeseer
  credit: Sen et al. (2008), packed by Shchur et al.
  terms: From shchur/gnn-benchmark, whose MIT licence need not cover the data.
  nodes: 3312
  arcs: 9196
  directed: true
  files:
    npz:
      path: citeseer/citeseer.npz
      checksum: sha256:280278b21b434c047922e8389518861416fb3ad39389c27865ff0e6bbb0aaab7
      urls: ["https://raw.githubusercontent.com/shchur/gnn-benchmark/1e72912a0810cdf27ae54fd589a3b43358a2b161/data/npz/citeseer.npz"]

cora_neu:
  title: Cora, the NEU authors' copy
  credit: Sen et al. (2008). Its features are the DeepWalk vectors of Yang et al. (IJCAI 2017), not words.
  terms: From thunlp/NEU, whose MIT licence need not cover the data.
  nodes: 2708
  arcs: 10556
  directed: true
  files:
    edges:
      path: cora_neu/graph.txt
      checksum: sha256:f3991ff42aa13620ee689ed370caf988239b5f0b3c3f592a8ff7145cd246cc40
      urls: ["https://raw.githubusercontent.com/thunlp/NEU/fd277abdfa6e2c5c2a6fa5f6b3352866eecf174f/cora/graph.txt"]
    labels:
      path: cora_neu/group.txt
      checksum: sha256:867336b6cc083a8793af84f8230850fadc2c2c02677e8064c3da1a339f6f6fb1
      urls: ["https://raw.githubusercontent.com/thunlp/NEU/fd277abdfa6e2c5c2a6fa5f6b3352866eecf174f/cora/group.txt"]
    feature_lines:
      path: cora_neu/cora_deepwalk.txt
      checksum: sha256:bef1fcd458d929eb7562afa61f3db3284ac6ed30beb6a3401c30351c7fc323b0
      urls: ["https://raw.githubusercontent.com/thunlp/NEU/fd277abdfa6e2c5c2a6fa5f6b3352866eecf174f/cora/cora_deepwalk.txt"]

cane_cora:
  title: Cora
  credit: McCallum et al., prepared by Tu et al. (ACL 2017). This is CANE's Cora, with 2,277 nodes; NEU's is another graph.
  terms: From thunlp/CANE, whose MIT licence need not cover the data.
  nodes: 2277
  arcs: 9772
  directed: true
  files:
    edges:
      path: cane_cora/graph.txt
      checksum: sha256:b2202fda793a7ef9216aa55ce1b21f96985129ba009c5b49ec39a9f0abc18b23
      urls: ["https://raw.githubusercontent.com/thunlp/CANE/a0e7e7802c3e0f9daf3c230ca6ba91e314f3a749/datasets/cora/graph.txt"]
    text_lines:
      path: cane_cora/data.txt
      checksum: sha256:0b3f7748134974d3d261365f625e532ea889edf27560b28cd24f6d1f9c71fbb9
      urls: ["https://raw.githubusercontent.com/thunlp/CANE/a0e7e7802c3e0f9daf3c230ca6ba91e314f3a749/datasets/cora/data.txt"]
    label_lines:
      path: cane_cora/group.txt
      checksum: sha256:77b948c2a5fd7ff8e8cddeeaa06f0c8789fbde1edfc3795d2c8a98f6f0e2a502
      urls: ["https://raw.githubusercontent.com/thunlp/CANE/a0e7e7802c3e0f9daf3c230ca6ba91e314f3a749/datasets/cora/group.txt"]

cane_hepth:
  title: HepTh
  credit: Leskovec et al., prepared by Tu et al. (ACL 2017).
  terms: From thunlp/CANE, whose MIT licence need not cover the data.
  nodes: 1038
  arcs: 3948
  directed: true
  files:
    edges:
      path: cane_hepth/graph.txt
      checksum: sha256:babc7eae2308607df168a6d65e1d2eb147bd280212fd52b451d6697fb544cb26
      urls: ["https://raw.githubusercontent.com/thunlp/CANE/a0e7e7802c3e0f9daf3c230ca6ba91e314f3a749/datasets/HepTh/graph.txt"]
    text_lines:
      path: cane_hepth/data.txt
      checksum: sha256:0f50f28ef7a67e0945e18cf2752434d170b26314c6a8b0c2e0b7d3835043c77a
      urls: ["https://raw.githubusercontent.com/thunlp/CANE/a0e7e7802c3e0f9daf3c230ca6ba91e314f3a749/datasets/HepTh/data.txt"]

cane_zhihu:
  title: Zhihu
  credit: Tu et al. (ACL 2017); the graph without its text.
  terms: From thunlp/CANE, whose MIT licence need not cover the data.
  nodes: 10000
  arcs: 83478
  directed: true
  files:
    edges:
      path: cane_zhihu/graph.txt
      checksum: sha256:ad7b59c76af4740d2a594bf0a9625652bc47acd4d183b14b91c07c4fab11ff4a
      urls: ["https://raw.githubusercontent.com/thunlp/CANE/a0e7e7802c3e0f9daf3c230ca6ba91e314f3a749/datasets/zhihu/graph.txt"]

cane_zhihu_text:
  title: Zhihu
  credit: Tu et al. (ACL 2017); the graph with its text.
  terms: From thunlp/CANE, whose MIT licence need not cover the data.
  nodes: 10000
  arcs: 83478
  directed: true
  opt_in: the address of Zhihu's text is unverified
  files:
    edges:
      path: cane_zhihu/graph.txt
      checksum: sha256:ad7b59c76af4740d2a594bf0a9625652bc47acd4d183b14b91c07c4fab11ff4a
      urls: ["https://raw.githubusercontent.com/thunlp/CANE/a0e7e7802c3e0f9daf3c230ca6ba91e314f3a749/datasets/zhihu/graph.txt"]
    text_lines:
      path: cane_zhihu/data.txt
      checksum: git-blob:ec4932a37d80de84583f0c01548ef3d98344e4dc
      urls: ["https://raw.githubusercontent.com/thunlp/CANE/a0e7e7802c3e0f9daf3c230ca6ba91e314f3a749/datasets/zhihu/data.txt"]

ego_facebook:
  title: Facebook
  credit: McAuley and Leskovec (2012), SNAP.
  terms: From a third-party repository that states no licence.
  nodes: 4039
  arcs: 176468
  files:
    edges:
      path: ego_facebook/facebook_combined.txt
      checksum: sha256:f41c026ed8af3cc3359f1ca5573d0605fb09ae0eefa34544b820fd8c6e2ef296
      urls: ["https://raw.githubusercontent.com/colingo1/triangle-counting/3cd5eaeb1f369fd66b60a11b55e7ee2411f14315/data/facebook_combined.txt"]

astroph:
  title: arXiv-AstroPh
  credit: Leskovec, Kleinberg and Faloutsos (2007), SNAP, in the form of the SuiteSparse collection.
  terms: From a third-party repository that states no licence.
  nodes: 18772
  arcs: 396160
  files:
    mtx:
      path: astroph/ca-AstroPh.mtx
      checksum: sha256:ea9ba2bde498bb854010a221fcae7174fd3c4dd2131a920325f308967d88274a
      urls: ["https://raw.githubusercontent.com/Stavrosfil/vertexwise-triangle-counting/c09061ed9e29c1a01e7058edd53f0523f19ae2e6/data/ca-AstroPh.mtx"]

airports_brazil:
  title: Brazilian airports
  credit: Ribeiro, Saverese and Figueiredo (KDD 2017).
  terms: From leoribeiro/struc2vec, whose MIT licence need not cover the data.
  nodes: 131
  arcs: 2077
  files:
    edges:
      path: airports_brazil/brazil-airports.edgelist
      checksum: sha256:896b7bd460ad2da9160888d99bc9099ffe8ed7de3e410833889ea393831bcaa7
      urls: ["https://raw.githubusercontent.com/leoribeiro/struc2vec/77b4cc63e79a37b1496f340c7772d932038417ec/graph/brazil-airports.edgelist"]
    labels:
      path: airports_brazil/labels-brazil-airports.txt
      checksum: sha256:8f9d19f10192fbaeb91dfb46dd7eae0fef28bfe1272d41ab96a4494a0d06785f
      urls: ["https://raw.githubusercontent.com/leoribeiro/struc2vec/77b4cc63e79a37b1496f340c7772d932038417ec/graph/labels-brazil-airports.txt"]

airports_usa:
  title: US airports
  credit: Ribeiro, Saverese and Figueiredo (KDD 2017).
  terms: From leoribeiro/struc2vec, whose MIT licence need not cover the data.
  nodes: 1190
  arcs: 27198
  files:
    edges:
      path: airports_usa/usa-airports.edgelist
      checksum: sha256:c73fec3eef27ed6d6ef4d8dfa7fd1604b959601a38d399eeaa1f87e8d8d58fc0
      urls: ["https://raw.githubusercontent.com/leoribeiro/struc2vec/77b4cc63e79a37b1496f340c7772d932038417ec/graph/usa-airports.edgelist"]
    labels:
      path: airports_usa/labels-usa-airports.txt
      checksum: sha256:d4062ff3b3a67c3ae72b581bb68228433223e35d6f0b2d41844d197ad3772195
      urls: ["https://raw.githubusercontent.com/leoribeiro/struc2vec/77b4cc63e79a37b1496f340c7772d932038417ec/graph/labels-usa-airports.txt"]

dblp_prone:
  title: DBLP of ProNE
  credit: Zhang et al. (IJCAI 2019); not LINE's DBLP.
  terms: From THUDM/ProNE, whose MIT licence need not cover the data.
  nodes: 51264
  arcs: 255936
  files:
    edges:
      path: dblp_prone/dblp.ungraph
      checksum: sha256:dfffc3dacacfc2af2b0b924e14d9b5730702c27cf86cc59a3b8d1822e4f6aaee
      urls: ["https://raw.githubusercontent.com/THUDM/ProNE/873630a5943f3eba8f4bbc9751fdf16af98d2171/data/dblp.ungraph"]
    communities:
      path: dblp_prone/dblp.cmty
      checksum: sha256:9d18fa32e37ff9f1489321f94586ec8022026c8fe6f19a78bf1d51ca4cbea6b9
      urls: ["https://raw.githubusercontent.com/THUDM/ProNE/873630a5943f3eba8f4bbc9751fdf16af98d2171/data/dblp.cmty"]

flights:
  title: US flights
  credit: Flights per route in 2008, Bureau of Transportation Statistics; the labels are the airports' states.
  terms: A work of the US government, from vega/vega-datasets.
  nodes: 305
  arcs: 5668
  directed: true
  files:
    routes:
      path: flights/flights-airport.csv
      checksum: sha256:f9f66bc27adebf459e39fbdb6d71402c4355584f27ea1062606219d771ea4bcf
      urls: ["https://raw.githubusercontent.com/vega/vega-datasets/4ddef6441f0f6f9c119a571ef8fa0fe37facb65e/data/flights-airport.csv"]
    airports:
      path: flights/airports.csv
      checksum: sha256:903c7169e6d558eefb95295fe2947ec8503135fbb855ea5c737cf4a90ea603ad
      urls: ["https://raw.githubusercontent.com/vega/vega-datasets/4ddef6441f0f6f9c119a571ef8fa0fe37facb65e/data/airports.csv"]

wiki:
  title: Wiki
  credit: Wikipedia pages as in TADW (Yang et al., IJCAI 2015); features from Zhang, Liu, Li and Wu (IJCAI 2019).
  terms: From albertyang33/TADW (MIT licence) and karenlatong/AGC-master, which states none.
  nodes: 2405
  arcs: 16523
  directed: true
  files:
    edges:
      path: wiki/graph.txt
      checksum: sha256:3cdeb169eebca7bc59393da5b3aa030a3ccb7447379d10897df39fed7dde603a
      urls: ["https://raw.githubusercontent.com/albertyang33/TADW/fa0abeb59a7bae15f502773215f2faa3b56524d2/wiki/graph.txt"]
    labels:
      path: wiki/group.txt
      checksum: sha256:783708cb88bc7b785355a8cdefe9cdd94ad00171dda7d11328849b1a56d99f9e
      urls: ["https://raw.githubusercontent.com/albertyang33/TADW/fa0abeb59a7bae15f502773215f2faa3b56524d2/wiki/group.txt"]
    feature_mat:
      path: wiki/wiki.mat
      checksum: sha256:1b59b0b19cbf398bbc5c1c940f3c262300bcd56dae04890094666f9d220533b3
      urls: ["https://raw.githubusercontent.com/karenlatong/AGC-master/7425be3b6b9cc2b0adaf65b184f3cbb9beb1af7b/wiki.mat"]

deezer_hu:
  title: Deezer Hungary
  credit: Rozemberczki et al. (GEMSEC); the labels are the genres that users liked.
  terms: From benedekrozemberczki/datasets, whose MIT licence need not cover the data.
  nodes: 47538
  arcs: 445774
  files:
    edge_csv:
      path: deezer_hu/HU_edges.csv
      checksum: sha256:4f89a0cba9d89d25d4fe97403097731a0fc909e9fcf03c8b9d9c0ddeb5b4c6c1
      urls: ["https://raw.githubusercontent.com/benedekrozemberczki/datasets/b9870cfefbd762200c2269f4c8d61b2d4c86813a/deezer/HU/HU_edges.csv"]
    label_json:
      path: deezer_hu/HU_genres.json
      checksum: sha256:194f2830de93939dc018c0a3c8c0f2a546b2ec584f1134cd2fbba19dbb74738c
      urls: ["https://raw.githubusercontent.com/benedekrozemberczki/datasets/b9870cfefbd762200c2269f4c8d61b2d4c86813a/deezer/HU/HU_genres.json"]

dblp_citation:
  title: DBLP citations
  credit: Pan et al. (TriDNR, IJCAI 2016), repacked by Chengbin Hou.
  terms: From houchengbin/NetEmb-Datasets, whose MIT licence need not cover the data.
  nodes: 60744
  arcs: 105781
  files:
    tridnr_zip:
      path: dblp_citation/dblp.zip
      checksum: sha256:9e793c04dd7676f0c2fd38864209b724e1c47fa4f7b81d63101a954970bf1736
      urls: ["https://raw.githubusercontent.com/houchengbin/NetEmb-Datasets/b53d52f2a2b444565cf246e2c74ce169574d249b/dblp.zip"]

movielens:
  title: MovieLens
  credit: GroupLens, ml-latest-small of October 2016 (Harper and Konstan, 2015).
  terms: For research, with acknowledgement; no commercial use without GroupLens's permission.
  nodes: 9737
  arcs: 200008
  files:
    ratings:
      path: movielens/ratings.csv
      checksum: sha256:b4239649fbf90ebf405c56c3ae1d929d9e7c86fc1a3a80cbef1c884df593ef73
      urls: ["https://raw.githubusercontent.com/lenskit/lkpy/3bd1c175d6dae4e30da906e4f986797f214d1fe8/data/ml-latest-small/ratings.csv"]

flickr:
  title: Flickr
  credit: Lei Tang and Huan Liu (KDD 2009).
  terms: From thunlp/OpenNE, whose MIT licence need not cover the data.
  nodes: 80513
  arcs: 11799764
  opt_in: 5.9 million edges take hours, and the address is unverified
  files:
    mat:
      path: flickr/flickr.mat
      checksum: git-blob:9efe3128d64082703ccbacec92a56f07ee7aeb67
      urls: ["https://raw.githubusercontent.com/thunlp/OpenNE/8d1677706f3e6141de6bce41c6002c55c4304afa/data/Flickr/flickr.mat"]

youtube:
  title: YouTube
  credit: Mislove et al.; the labels of Tang and Liu (2009), as released with LINE.
  terms: No licence is stated for the graph or the labels.
  nodes: 1138499
  arcs: 5980886
  opt_in: 1.1 million nodes take hours, and the address and checksum are unverified
  files:
    edges:
      path: youtube/youtube-links.txt.gz
      checksum: md5:1e5410e18de2ffaa06fb1ebf935cb98b
      urls: ["http://socialnetworks.mpi-sws.mpg.de/data/youtube-links.txt.gz"]
    labels:
      path: youtube/label.txt
      checksum: sha256:28e1d5f0761c6500474e54f851ba7e4d02bda0f0af56c725a4792b8a1491e5cb
      urls: ["https://raw.githubusercontent.com/tangjianpku/LINE/d5f840941e0f4026090d1b1feeaf15da38e2b24b/linux/evaluate/program/label.txt"]
