"""Plays customers against an agent, in a world where nothing is carried out."""

from visto.simulation.loading import load_script
from visto.simulation.playing import Played, play
from visto.simulation.script import Script

__all__ = ["Played", "Script", "load_script", "play"]
