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

synthetic_papers:
  title: Synthetic papers
  credit: Synthetic. Generated from a fixed seed, with made-up titles, and planted fields as labels.
  terms: MIT licence.
  nodes: 450
  arcs: 3580
  generator: synthetic_papers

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
  smaller_side: 671
  files:
    ratings:
      path: movielens/ratings.csv
      checksum: sha256:b4239649fbf90ebf405c56c3ae1d929d9e7c86fc1a3a80cbef1c884df593ef73
      urls: ["https://raw.githubusercontent.com/lenskit/lkpy/3bd1c175d6dae4e30da906e4f986797f214d1fe8/data/ml-latest-small/ratings.csv"]

planetoid_cora:
  title: Cora (Planetoid)
  credit: Sen et al. (2008), with the public split of Yang, Cohen and Salakhutdinov (2016).
  terms: From kimiyoung/planetoid, whose MIT licence need not cover the data.
  nodes: 2708
  arcs: 10556
  files:
    planetoid_graph:
      path: planetoid_cora/ind.cora.graph
      checksum: sha256:58f13302f39dde8852dad6fe6d15b89b077b6d7f837626bce671ef80344b383d
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.cora.graph"]
    planetoid_allx:
      path: planetoid_cora/ind.cora.allx
      checksum: sha256:9419ba2f26f5c35243db64aba110e0f35a04851609e0dc5433450676ca6b8543
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.cora.allx"]
    planetoid_tx:
      path: planetoid_cora/ind.cora.tx
      checksum: sha256:b9afbaa4a400df991f6f02ef677e1e44da55ffc04801fd02f9e673987829226a
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.cora.tx"]
    planetoid_index:
      path: planetoid_cora/ind.cora.test.index
      checksum: sha256:297ce89af2b51a6a194181c7dbe1796c6a1cf9cd9349a88383b1b1e227867875
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.cora.test.index"]
    planetoid_y:
      path: planetoid_cora/ind.cora.y
      checksum: sha256:94465c14eb53e04ca262198dcbb2521ee8af60fb3f3d546cd6ca24a511b0e7d1
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.cora.y"]
    planetoid_ally:
      path: planetoid_cora/ind.cora.ally
      checksum: sha256:2b998f5cc7fedc86e7f97ca2498f47a1ffc1462c29e2d578b23bf3f62b6e7d71
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.cora.ally"]
    planetoid_ty:
      path: planetoid_cora/ind.cora.ty
      checksum: sha256:41f5ac76596a1699cc33f53084a2419e92961c42bb75f36fc38e616d348532ad
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.cora.ty"]

planetoid_citeseer:
  title: Citeseer (Planetoid)
  credit: Sen et al. (2008), with the public split of Yang, Cohen and Salakhutdinov (2016).
  terms: From kimiyoung/planetoid, whose MIT licence need not cover the data.
  nodes: 3327
  arcs: 9104
  files:
    planetoid_graph:
      path: planetoid_citeseer/ind.citeseer.graph
      checksum: sha256:d79a4ef9d3e7169aee8946145f6b7306e35bc79bffad26346cfb94e10e9912a7
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.graph"]
    planetoid_allx: &citeseer_allx
      path: planetoid_citeseer/ind.citeseer.allx
      checksum: sha256:2ac30345d95c9ec933a817ee0bdd6a5f077f8c184a20e696910192d534414668
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.allx"]
    planetoid_tx: &citeseer_tx
      path: planetoid_citeseer/ind.citeseer.tx
      checksum: sha256:539a8906a2da97628d212f2fdd668c109a8b3f0d36574b59e5d3fd5b5303da21
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.tx"]
    planetoid_index: &citeseer_index
      path: planetoid_citeseer/ind.citeseer.test.index
      checksum: sha256:2af990671580b6b2df5d158d1038f8292e30c9cd821b5453f399659b25b723d4
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.test.index"]
    planetoid_y:
      path: planetoid_citeseer/ind.citeseer.y
      checksum: sha256:8ba87e515d8e3ee3cf52f6d2c5b86aa73f11ecad825a808455209ec26cd54924
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.y"]
    planetoid_ally:
      path: planetoid_citeseer/ind.citeseer.ally
      checksum: sha256:f704b2d986dde6c2669934de1f3ae5696a6cf9455c0f6b2646a2d135ea0a1c95
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.ally"]
    planetoid_ty:
      path: planetoid_citeseer/ind.citeseer.ty
      checksum: sha256:55e5bd1ba1e733a04598753ad1a8d57957f4b8f89e74519f41f4f4938767e4ce
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.ty"]

planetoid_pubmed:
  title: PubMed (Planetoid)
  credit: Namata et al. (2012), with the public split of Yang, Cohen and Salakhutdinov (2016).
  terms: From kimiyoung/planetoid, whose MIT licence need not cover the data.
  nodes: 19717
  arcs: 88648
  files:
    planetoid_graph:
      path: planetoid_pubmed/ind.pubmed.graph
      checksum: sha256:5b89f0036ca22909471f1e6558eb42fa06e0c730a577bde5b058b40638f81dc9
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.pubmed.graph"]
    planetoid_allx:
      path: planetoid_pubmed/ind.pubmed.allx
      checksum: sha256:508e538e2abdccdd54c4d3e9f49d638b4af7107d85845f66ddea5a5152658b7e
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.pubmed.allx"]
    planetoid_tx:
      path: planetoid_pubmed/ind.pubmed.tx
      checksum: sha256:4eb5f5d0f30f26497eb0ac6ac9719d09c67e284f1ed0385c93f3ef27a671da3d
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.pubmed.tx"]
    planetoid_index:
      path: planetoid_pubmed/ind.pubmed.test.index
      checksum: sha256:b101d421688bbaecbd82e8a18f1e282378d6830f3a37666f28ebc47f844341b5
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.pubmed.test.index"]
    planetoid_y:
      path: planetoid_pubmed/ind.pubmed.y
      checksum: sha256:e6c807633307a07ed659249006536a147c7999c797f11a2560752990181b41b3
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.pubmed.y"]
    planetoid_ally:
      path: planetoid_pubmed/ind.pubmed.ally
      checksum: sha256:0c37bbe3b5014ec365e9d393cf4791925e5ed94fb194305d74f064a8d7b50f0e
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.pubmed.ally"]
    planetoid_ty:
      path: planetoid_pubmed/ind.pubmed.ty
      checksum: sha256:ee2e0d4819d9fbcc403689c3bf2e49face401b605932f093bc58ab6461130fdd
      urls: ["https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.pubmed.ty"]

amazon_photo:
  title: Amazon Photo
  credit: McAuley et al. (2015), packed by Shchur et al., with the split of Luo, Shi and Wu (2024).
  terms: From shchur/gnn-benchmark and LUOyk1999/tunedGNN, whose MIT licences need not cover the data.
  nodes: 7650
  arcs: 238163
  files:
    npz:
      path: amazon_photo/amazon_electronics_photo.npz
      checksum: sha256:bdb1feb8e6ff42ee44024b04479145029c563fd42fc31bff80af20887ba0439a
      urls: ["https://raw.githubusercontent.com/shchur/gnn-benchmark/1e72912a0810cdf27ae54fd589a3b43358a2b161/data/npz/amazon_electronics_photo.npz"]
    split_npz:
      path: amazon_photo/amazon-photo_split.npz
      checksum: sha256:0609f6ab15ddabfe33a34f10d960d09499e634472f72104abb1f3be858127432
      urls: ["https://raw.githubusercontent.com/LUOyk1999/tunedGNN/23f9604e8b13a9a6d3faa2f691cd844006979153/medium_graph/data/amazon-photo_split.npz"]

minesweeper:
  title: Minesweeper
  credit: Platonov et al. (2023), with their ten splits.
  terms: From yandex-research/heterophilous-graphs, whose MIT licence need not cover the data.
  nodes: 10000
  arcs: 78804
  positives: true
  files:
    masked_npz:
      path: minesweeper/minesweeper.npz
      checksum: sha256:e664c8dacf1e8ac466c2c09ed4b237bd2c5541f47a6eae9c6092cb87f16412b3
      urls: ["https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/minesweeper.npz"]

tolokers:
  title: Tolokers
  credit: Platonov et al. (2023), with their ten splits.
  terms: From yandex-research/heterophilous-graphs, whose MIT licence need not cover the data.
  nodes: 11758
  arcs: 1038000
  positives: true
  files:
    masked_npz:
      path: tolokers/tolokers.npz
      checksum: sha256:dacf3ac94cec53d03cd2adb5255c08b33dee1656c33ca8164a464bd9450a1667
      urls: ["https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/tolokers.npz"]

chameleon_filtered:
  title: Chameleon (filtered)
  credit: Platonov et al. (2023), with their ten splits.
  terms: From yandex-research/heterophilous-graphs, whose MIT licence need not cover the data.
  nodes: 890
  arcs: 17708
  files:
    masked_npz:
      path: chameleon_filtered/chameleon_filtered.npz
      checksum: sha256:bf46f07e1fb5249280447e5fe3100f3e82fc4b93ad1e13ffcfdec924b6ac0bb5
      urls: ["https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/chameleon_filtered.npz"]

heart_citeseer:
  title: Citeseer (HeaRT)
  credit: Sen et al. (2008), with the split and hard negatives of Li et al. (HeaRT, 2023), and Planetoid's features.
  terms: The split is a third party's copy that states no licence, and was not compared with the authors' archive.
  nodes: 3327
  arcs: 7740
  files:
    heart_train:
      path: heart_citeseer/train_pos.txt
      checksum: sha256:1e97ad3a73ecfeb69489aa6d92d02dc44c2925b4056a8e4cd4b548f1c0ebaa27
      urls: ["https://raw.githubusercontent.com/selinceydeli/LPFormer/35c151dd606f2bdedbce2c4108a7ce001dcc72a9/dataset/citeseer/train_pos.txt"]
    heart_valid:
      path: heart_citeseer/valid_pos.txt
      checksum: sha256:11ad6734a54824d84a3dfcede53bcd6b3051c012f4c44add04891858dacd968c
      urls: ["https://raw.githubusercontent.com/selinceydeli/LPFormer/35c151dd606f2bdedbce2c4108a7ce001dcc72a9/dataset/citeseer/valid_pos.txt"]
    heart_test:
      path: heart_citeseer/test_pos.txt
      checksum: sha256:9a9e06bc89cfc090f35093ecfc4dd5e5e6b979f6be3442c8450f140af127898f
      urls: ["https://raw.githubusercontent.com/selinceydeli/LPFormer/35c151dd606f2bdedbce2c4108a7ce001dcc72a9/dataset/citeseer/test_pos.txt"]
    heart_valid_samples:
      path: heart_citeseer/heart_valid_samples.npy
      checksum: sha256:89cdc6fd98e059e2be200025174762c2ee82f86703152bb733271322b8fb3e65
      urls: ["https://raw.githubusercontent.com/selinceydeli/LPFormer/35c151dd606f2bdedbce2c4108a7ce001dcc72a9/dataset/citeseer/heart_valid_samples.npy"]
    heart_test_samples:
      path: heart_citeseer/heart_test_samples.npy
      checksum: sha256:fed77fda471126e038f0abd9cf42c8b2b9f1491c4c1cd4dd7d2c258a5239fd10
      urls: ["https://raw.githubusercontent.com/selinceydeli/LPFormer/35c151dd606f2bdedbce2c4108a7ce001dcc72a9/dataset/citeseer/heart_test_samples.npy"]
    planetoid_allx: *citeseer_allx
    planetoid_tx: *citeseer_tx
    planetoid_index: *citeseer_index

gowalla:
  title: Gowalla
  credit: Cho, Myers and Leskovec (2011), with LightGCN's split.
  terms: From jindeok/Turbo-CF, whose MIT licence need not cover the data.
  nodes: 70839
  arcs: 1620256
  smaller_side: 29858
  files:
    train_matrix:
      path: gowalla/gowalla_train.npz
      checksum: sha256:dc494c4f04608a0894d13e5e12201db6522f26098b09ab1994738ff9cd8b2abb
      urls: ["https://raw.githubusercontent.com/jindeok/Turbo-CF/233f7f4d62c31f16879d5ef74e41edbc2f736503/dataset/gowalla_train.npz"]
    test_matrix:
      path: gowalla/gowalla_test.npz
      checksum: sha256:dc80ad6472f698392a188b6296ad6165b589a8aeb67c2d8d40bb34ad681546df
      urls: ["https://raw.githubusercontent.com/jindeok/Turbo-CF/233f7f4d62c31f16879d5ef74e41edbc2f736503/dataset/gowalla_test.npz"]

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
