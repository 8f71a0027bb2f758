"""Study files and the jobs that they ask for."""
