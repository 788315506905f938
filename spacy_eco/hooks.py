"""Pickles of format 1 name the functions of `pipeline.hooks` here."""

from .pipeline.hooks import *  # noqa: F403
