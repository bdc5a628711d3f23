"""Digests, alerts and briefings, on a schedule or on demand.

Begin with `schedules`, which says when each is due. `runs` starts one, and decides what period it covers.
"""
