"""A notebook, executed by a real kernel."""

import nbformat
import pytest
from checks import FIXTURES
from nbclient import NotebookClient

VEGA_LITE = "application/vnd.vegalite.v5+json"


def displays(*cells):
    """Runs the cells, and returns what each displays."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, timeout=120).execute()
    return [cell.outputs[-1].data for cell in notebook.cells]


@pytest.mark.slow
def test_a_kernel_displays_a_run_its_rules_and_its_charts():
    mine = f"import sqlfuzzy\nrun = sqlfuzzy.mine({str(FIXTURES / 'penguins.csv')!r}, target='species')\nrun"
    run, rules, terms, plot = displays(mine, "run.rules()", "run.plot_terms('body_mass_g')", "run.plot_rules(limit=9)")
    assert "<th>confidence</th>" in run["text/html"] and "species is Gentoo" in run["text/html"]
    assert "The first 20 of" in rules["text/html"]
    assert ">body_mass_g<" in terms["image/svg+xml"] and "fully" in terms["image/svg+xml"]
    assert len(plot[VEGA_LITE]["data"]["values"]) == 9


@pytest.mark.slow
def test_a_kernel_displays_a_run_about_a_mean():
    mine = f"import sqlfuzzy\nrun = sqlfuzzy.mine({str(FIXTURES / 'penguins.csv')!r}, mean='body_mass_g')\nrun"
    run, terms, plot = displays(mine, "run.plot_terms()", "run.plot_rules()")
    assert "<th>base mean</th>" in run["text/html"] and "body_mass_g averages" in run["text/html"]
    assert ">flipper_length_mm<" in terms["image/svg+xml"]
    assert ">coverage<" in plot["image/svg+xml"] and ">difference<" in plot["image/svg+xml"]
