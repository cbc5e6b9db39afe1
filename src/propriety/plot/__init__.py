"""Figures. Each function draws on `ax`, or on a new figure, and returns the axes."""

from propriety.plot._evidence import evidence
from propriety.plot._ranking import gains, roc
from propriety.plot._recalibration import recalibration
from propriety.plot._reliability import reliability
from propriety.plot._simplex import simplex
from propriety.plot._thresholds import decision_curve, murphy

__all__ = ["decision_curve", "evidence", "gains", "murphy", "recalibration", "reliability", "roc", "simplex"]
