import gzip
import zipfile

import numpy as np
import pytest
from scipy import io, sparse

from nrlflow.graph.layouts import load_files
from nrlflow.pipeline.download.load import build, load_dataset
from nrlflow.pipeline.download.registry import registry


def load_as(name, files):
    entry = registry()[name]
    assert files.keys() == entry.files.keys()
    return build(None, files, entry.directed)


def labels_by_id(data):
    rows, columns = data.labels.members.nonzero()
    return sorted(zip(data.graph.ids[rows].tolist(), data.labels.names[columns].tolist(), strict=True))


def test_flickr_layout(tmp_path):
    network = np.array([[0, 1, 1], [1, 0, 0], [1, 0, 0]], float)
    group = np.array([[1, 1], [0, 1], [1, 0]], float)
    io.savemat(
        tmp_path / "flickr.mat", {"network": sparse.csc_array(network), "group": sparse.csc_array(group)}
    )
    data = load_as("flickr", {"mat": tmp_path / "flickr.mat"})
    assert (data.graph.adjacency.toarray() == network).all()
    assert labels_by_id(data) == [("0", "0"), ("0", "1"), ("1", "1"), ("2", "0")]


def test_youtube_layout_has_gaps_repeats_and_unlabelled_nodes(tmp_path):
    (tmp_path / "links.txt.gz").write_bytes(gzip.compress(b"1\t30\n30\t1\n1\t30\n7\t30\n"))
    (tmp_path / "label.txt").write_text("1\t1\n30\t1\n30\t2\n")
    data = load_as("youtube", {"edges": tmp_path / "links.txt.gz", "labels": tmp_path / "label.txt"})
    assert data.graph.ids.tolist() == ["1", "7", "30"]
    assert data.graph.adjacency.toarray().tolist() == [[0, 0, 1], [0, 0, 1], [1, 1, 0]]
    assert labels_by_id(data) == [("1", "1"), ("30", "1"), ("30", "2")]


def test_blank_label_lines_do_not_shift_the_labels(tmp_path):
    contents = {"edges": "0\t2\n", "text_lines": "a b\nc\x0cd\n蛋白 质\n", "label_lines": "4\n\n5"}
    for layout, content in contents.items():
        (tmp_path / layout).write_text(content, encoding="utf-8")
    data = load_as("cane_cora", {layout: tmp_path / layout for layout in contents})
    assert labels_by_id(data) == [("0", "4"), ("2", "5")]
    assert data.text == ["a b", "c\x0cd", "蛋白 质"]
    assert data.graph.edges()[0].tolist() == [[0, 2]]


@pytest.mark.parametrize("name", [name for name, entry in registry().items() if entry.generator])
def test_the_registry_describes_generated_data_truly(name):
    data, entry = load_dataset(name), registry()[name]
    assert data.size == (entry.nodes, entry.arcs)
    assert entry.contents() == {
        kind for kind in ("labels", "features", "text") if getattr(data, kind) is not None
    }


def test_csv_edges_with_json_labels_and_matlab_features(tmp_path):
    files = {name: tmp_path / name for name in ("edge_csv", "label_json", "feature_mat")}
    files["edge_csv"].write_text("node_1,node_2\n0,1\n2,1\n")
    files["label_json"].write_text('{"2": ["Pop", "Rap/Hip Hop"], "0": ["Pop"]}')
    io.savemat(files["feature_mat"], {"fea": sparse.csr_array([[0.5], [0], [1]])}, appendmat=False)
    data = load_files(files, directed=False)
    assert data.graph.degrees().tolist() == [1, 2, 1]
    assert data.labels.names.tolist() == ["Pop", "Rap/Hip Hop"]
    assert data.labels.members.toarray().tolist() == [[1, 0], [0, 0], [1, 1]]
    assert data.features.toarray().ravel().tolist() == [0.5, 0, 1]


def test_ratings_keep_user_1_and_movie_1_apart(tmp_path):
    (tmp_path / "r").write_text("userId,movieId,rating,timestamp\n1,1,2.5,9\n1,7,4,9\n")
    graph = load_files({"ratings": tmp_path / "r"}, directed=False).graph
    assert graph.ids[graph.sides].tolist() == ["movie 1", "movie 7"]
    assert graph.adjacency[~graph.sides].toarray().tolist() == [[2.5, 4, 0]]


def test_tridnr_files_follow_their_nodes_when_sorted(tmp_path):
    parts = {
        "adjlist": "30 4 \r\n9 \r\n4 30 \r\n",
        "label": "30 a\r\n9 b\r\n4 c\r\n",
        "docs": "30 x y\r\n9 é\r\n4 z\r\n",
    }
    with zipfile.ZipFile(tmp_path / "z", "w") as archive:
        for part, content in parts.items():
            archive.writestr(f"dblp/dblp_{part}.txt", content)
    data = load_files({"tridnr_zip": tmp_path / "z"}, directed=False)
    assert (data.graph.ids.tolist(), data.text) == (["4", "9", "30"], ["z", "é", "x y"])
    assert data.labels.names[data.labels.members.indices].tolist() == ["c", "b", "a"]
    assert data.graph.degrees().tolist() == [1, 0, 1]
