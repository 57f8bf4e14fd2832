"""Freeway's rules, and the teacher that plans on them."""

from teachers.freeway.planner import FreewayTeacher
from teachers.freeway.ram import read_ram

__all__ = ["FreewayTeacher", "read_ram"]
