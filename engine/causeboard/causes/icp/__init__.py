"""Invariant causal prediction (Peters, Bühlmann and Meinshausen 2016)."""

from causeboard.causes.icp.method import METHODS

__all__ = ["METHODS"]
