"""What import-linter's layers do not cover: circles inside a folder."""

import grimp
import networkx as nx

FOLDERS = [
    "agents",
    "cli",
    "common",
    "environments",
    "experiments",
    "logic",
    "probability",
    "views",
]


def test_no_modules_import_each_other_in_a_circle_even_inside_functions():
    graph = grimp.build_graph(*(f"peaslab.{folder}" for folder in FOLDERS), cache_dir=None)
    imports = nx.DiGraph(
        {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    )
    assert imports.number_of_edges() > len(imports)
    assert [group for group in nx.strongly_connected_components(imports) if len(group) > 1] == []
