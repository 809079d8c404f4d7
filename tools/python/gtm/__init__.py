"""Bayesian models of text and networks, compiled to collapsed Gibbs samplers.

>>> run = gtm.fit("sbt", data={"links": links, "words": words}, seed=1)
>>> run.latents["sender"]

Keyword arguments are the options of the `gtm` command, with `_` for `-`.
"""

from _gtm_native import libraries as _libraries

_libraries.load()

from gtm import _core
from gtm._display import Page, Text
from gtm._errors import Error, InternalError, Interrupted, UsageError
from gtm._folder import Prediction, Simulation, Tables
from gtm._model import Model, Verification, check, explain, fit, models, simulate, verify
from gtm._run import Run, load, resume
from gtm._sources import Matrix

__version__ = _core.version()
__all__ = [
    "Error",
    "InternalError",
    "Interrupted",
    "Matrix",
    "Model",
    "Page",
    "Prediction",
    "Run",
    "Simulation",
    "Tables",
    "Text",
    "UsageError",
    "Verification",
    "check",
    "explain",
    "fit",
    "load",
    "models",
    "resume",
    "simulate",
    "verify",
]
