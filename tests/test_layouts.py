import gzip
import pickle
import zipfile

import numpy as np
import pytest
from scipy import io, sparse

from nrlflow.errors import InputError
from nrlflow.graph.dataset import TEST, TRAIN, UNUSED, VALIDATION
from nrlflow.graph.layouts import load_files
from nrlflow.pipeline.download.load import build, load_dataset
from nrlflow.pipeline.download.registry import Registered, registry
from nrlflow.pipeline.summary import Summary


def load_as(name, files):
    entry = registry()[name]
    assert files.keys() == entry.files.keys()
    return build(None, files, entry.directed)


def load_described(name, files):
    """The planner goes by the registry, so that must say what the loaded data has."""
    data = load_as(name, files)
    assert registry()[name].contents() == {*Summary.of(data).has}
    return data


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
    assert (entry.size, entry.contents()) == (data.size, {*Summary.of(data).has})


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
    (tmp_path / "r").write_text("userId,movieId,rating,timestamp\n1,1,2.5,9\n1,7,4,8\n")
    data = load_described("movielens", {"ratings": tmp_path / "r"})
    graph, details = data.graph, data.edge_details
    assert graph.ids[details.pairs].tolist() == [["user 1", "movie 1"], ["user 1", "movie 7"]]
    assert details.times.tolist() == [9, 8]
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


def planetoid_files(folder, **contents):
    """Pickles that name their classes as Python 2 and the libraries of its day did."""
    files = {f"planetoid_{part}": folder / part for part in [*contents, "index"]}
    for part, content in contents.items():
        written = pickle.dumps(content, 3).replace(b"numpy._core", b"numpy.core")
        (folder / part).write_bytes(written.replace(b"sparse._csr", b"sparse.csr"))
    (folder / "index").write_text("505\n503\n")
    return files


FEATURES = {"allx": sparse.csr_matrix(np.ones((503, 1))), "tx": sparse.csr_matrix([[5.0], [3.0]])}


def test_planetoid_puts_test_rows_where_its_unsorted_index_says(tmp_path):
    classes = np.eye(3, dtype=int)
    known = classes[np.arange(503) % 2 * 2]
    files = planetoid_files(
        tmp_path, **FEATURES, y=known[:2], ally=known, ty=classes[[2, 1]], graph={0: [0, 505, 505], 505: [0]}
    )
    data = load_described("planetoid_cora", files)
    splits = data.label_splits
    assert data.features.toarray()[502:, 0].tolist() == [1, 3, 0, 5]
    assert splits.labels.members.toarray()[503:].tolist() == [[0, 1, 0], [0, 0, 0], [0, 0, 1]]
    assert splits.roles.tolist() == [[TRAIN] * 2 + [VALIDATION] * 500 + [UNUSED, TEST, UNUSED, TEST]]
    assert labels_by_id(data) == [("0", "0"), ("1", "2")] and len(data.labels.names) == 2
    assert [part.tolist() for part in data.graph.edges()] == [[[0, 505]], [1]]


def test_a_pickle_that_names_a_function_is_refused(tmp_path):
    files = planetoid_files(tmp_path, **FEATURES | {"allx": print}, y=0, ally=0, ty=0, graph=0)
    with pytest.raises(InputError, match=r"allx refers to builtins\.print"):
        load_as("planetoid_cora", files)


def test_heart_drops_loops_and_keeps_each_edges_negatives(tmp_path):
    files = planetoid_files(tmp_path, **FEATURES)
    for part, lines in {"train": "0\t1\n2\t2\n", "valid": "1\t2\n1\t3\n", "test": "0\t3\n0\t4\n"}.items():
        files[f"heart_{part}"] = tmp_path / part
        files[f"heart_{part}"].write_text(lines)
    samples = np.arange(12).reshape(2, 3, 2)
    for part, negatives in {"valid": samples, "test": samples + 20}.items():
        files[f"heart_{part}_samples"] = tmp_path / f"{part}.npy"
        np.save(tmp_path / part, negatives)
    data = load_described("heart_citeseer", files)
    held_out = data.held_out_edges
    assert (data.graph.n_nodes, data.graph.edges()[0].tolist()) == (506, [[0, 1]])
    assert (held_out.test.tolist(), held_out.validation.tolist()) == ([[0, 3], [0, 4]], [[1, 2], [1, 3]])
    assert (held_out.validation_negatives == samples).all() and (
        held_out.test_negatives == samples + 20
    ).all()


def test_masks_give_a_split_for_each_row_and_show_only_the_first_ones_training_labels(tmp_path):
    roles = np.array([[TRAIN, TRAIN, VALIDATION, TEST], [TEST, VALIDATION, TRAIN, TRAIN]])
    masks = {"train_masks": roles == TRAIN, "val_masks": roles == VALIDATION, "test_masks": roles == TEST}
    arrays = {"edges": [[0, 1], [3, 1]], "node_features": np.eye(4), "node_labels": [0, 1, 1, 0]}
    np.savez(tmp_path / "m", **arrays, **masks)
    data = load_described("minesweeper", {"masked_npz": tmp_path / "m.npz"})
    assert (data.label_splits.roles == roles).all() and data.graph.degrees().tolist() == [1, 2, 0, 1]
    assert labels_by_id(data) == [("0", "0"), ("1", "1")]


def test_matrices_of_users_and_items_keep_test_entries_out_of_the_graph(tmp_path):
    files = {"train_matrix": tmp_path / "a.npz", "test_matrix": tmp_path / "b.npz"}
    sparse.save_npz(files["train_matrix"], sparse.csr_matrix([[1, 0, 0], [0, 1, 0]]))
    sparse.save_npz(files["test_matrix"], sparse.csr_matrix([[0, 0, 1], [0, 0, 0]]))
    data = load_described("gowalla", files)
    ids = data.graph.ids
    assert ids[data.graph.edges()[0]].tolist() == [["user 0", "item 0"], ["user 1", "item 1"]]
    assert ids[data.held_out_edges.test].tolist() == [["user 0", "item 2"]] and data.size.smaller_side == 2


def test_a_layout_without_its_companion_is_refused():
    entry = registry()["gowalla"].model_dump()
    del entry["files"]["test_matrix"]
    with pytest.raises(InputError, match="has train_matrix, and so needs test_matrix"):
        Registered.parse(entry, "datasets.mine")
