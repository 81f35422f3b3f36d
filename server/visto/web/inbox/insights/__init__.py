"""Figures and a chart."""
