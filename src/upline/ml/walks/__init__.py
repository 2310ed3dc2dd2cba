"""DirectedWalk (Lv et al.): walks that follow money forward in time, and vectors learned from them."""
