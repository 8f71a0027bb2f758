import csv
from urllib.parse import unquote

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors

from nrlflow.answers.export import read_vectors, write_table, write_tsv, write_word2vec
from nrlflow.embedding import Embedding
from nrlflow.errors import InputError
from nrlflow.graph.read import read_graph

IDS = [
    "007",
    "7",
    "NA",
    "New York",
    "New%20York",
    "蛋白",
    "=1+1",
    '"q"',
    "# c",
    "#",
    "a\tb",
    " x",
    "a,b;c",
    "id",
]
EMBEDDING = Embedding(IDS, np.random.default_rng(0).normal(size=(len(IDS), 3)))


@pytest.mark.parametrize(
    ("write", "name"), [(write_tsv, "v.tsv"), (write_word2vec, "v.txt"), (Embedding.save, "v.npz")]
)
def test_vectors_come_back_unchanged(tmp_path, write, name):
    write(EMBEDDING, tmp_path / name)
    read = read_vectors(tmp_path / name)
    assert read.ids.tolist() == IDS
    assert np.array_equal(read.vectors, EMBEDDING.vectors)

    graph = read_graph(nx.path_graph([*IDS[1:], "absent"]))
    by_id = dict(zip(IDS, EMBEDDING.vectors, strict=True))
    expected = [by_id.get(name, np.zeros(3)) for name in graph.ids]
    assert np.array_equal(read_vectors(tmp_path / name, graph).vectors, expected)


def test_other_programs_read_the_vectors(tmp_path):
    write_tsv(EMBEDDING, tmp_path / "v.tsv")
    frame = pd.read_csv(tmp_path / "v.tsv", sep="\t", dtype={"id": str}, keep_default_na=False)
    assert frame["id"].tolist() == IDS
    write_word2vec(EMBEDDING, tmp_path / "v.txt")
    keyed = KeyedVectors.load_word2vec_format(tmp_path / "v.txt")
    assert list(map(unquote, keyed.index_to_key)) == IDS
    assert np.array_equal(keyed.vectors, EMBEDDING.vectors)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("3 2\na 1 2\nb 1 2\n", "announces 3 lines"),
        ("a 1 2\na 3 4\n", "2 vectors for the id 'a'"),
        ("2 1\na 1\nb nan\n", "line 3"),
        ("0.5 1.5\n0.25 2.5\n", "no ids"),
    ],
)
def test_bad_vectors(tmp_path, content, message):
    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / "v.txt")


def test_tables_escape_formulas_reversibly(tmp_path):
    texts = ["=1+1", "+x", "-x", "@x", "\t=x", " =x", "'=x", "'", "-1", "a=b", "<script>"]
    write_table(pd.DataFrame({"=id": texts, "kind": pd.Categorical(texts), "n": -1.5}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=id", "kind", "n"]
    assert [row[0][0] for row in rows] == ["'"] * 8 + ["-", "a", "<"]
    assert [[cell.removeprefix("'") for cell in row] for row in rows] == [
        [text, text, "-1.5"] for text in texts
    ]
