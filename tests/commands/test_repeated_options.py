"""No option's value is dropped in silence."""

import pytest
import typer

from spacy_eco.cli import app

COMMANDS = typer.main.get_command(app).commands


@pytest.mark.parametrize(
    ("arguments", "flag"),
    [
        ("match a b --sheet x --sheet=y", "--sheet"),
        ("dedupe a -o x.csv --output y.csv", "--output"),
        ("train a b --on x --text-field y", "--text-field"),
        ("train a b --lower --keep-case", "--lower"),
        ("similar en x -n 1 -n2", "--topn"),
        ("package en --name a --name b", "--name"),
        ("encode en --sheet a --sheet b", "--sheet"),
        ("index en a --lang en --lang de", "--lang"),
        ("siamese en a b --dev x --dev y", "--dev"),
        ("evaluate en --text x --text y", "--text"),
        ("plot en x --index a --index b", "--index"),
        ("info en --json --json", "--json"),
    ],
)
def test_an_option_that_is_given_twice_is_refused(refused, arguments, flag):
    message = refused(*arguments.split())
    assert flag in message and "is given 2 times" in message


def test_an_option_that_takes_several_values_may_be_repeated():
    arguments = ["en", "a", "b", "--entailment", "x", "--entailment", "y"]
    context = COMMANDS["siamese"].make_context("siamese", arguments)
    assert list(context.params["entailment"]) == ["x", "y"]


def test_a_query_may_look_like_an_option():
    context = COMMANDS["similar"].make_context("similar", ["en", "-n", "2", "--", "-n"])
    assert list(context.params["queries"]) == ["-n"]
