"""Plays customers against an agent, in a world where nothing is carried out."""

from visto.testing.simulation.playing import Played, play
from visto.testing.simulation.script import Script, load_script

__all__ = ["Played", "Script", "load_script", "play"]
