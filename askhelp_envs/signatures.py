"""Reads the parameters of users' code."""

import inspect
from annotationlib import Format
from functools import partial

# An annotation may name what is imported only for a type checker, so none may be evaluated.
signature_of = partial(inspect.signature, annotation_format=Format.FORWARDREF)
