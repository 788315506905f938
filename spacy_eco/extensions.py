"""Pickles of format 1 name the functions of `pipeline.extensions` here."""

from .pipeline.extensions import *  # noqa: F403
