"""Seeded, simulated cases whose true roles are known."""

from upline.simulation.engine import simulate
from upline.simulation.presets import HELD_OUT, PRESETS, development, preset
from upline.simulation.result import SimulatedCase
from upline.simulation.scenario import KINDS, Scenario

__all__ = ["HELD_OUT", "KINDS", "PRESETS", "Scenario", "SimulatedCase", "development", "preset", "simulate"]
