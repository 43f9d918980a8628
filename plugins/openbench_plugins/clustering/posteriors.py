"""Gaussian clusters under one Normal-Inverse-Wishart prior, whitened so that μ₀ = 0 and Ψ₀ = I.

A cluster's Ψ is then the identity plus one outer product for each member, and by Woodbury's
identity Ψ⁻¹ = I − UᵀU, where U has a row for each member. All clusters' rows lie in one matrix,
so every density costs one product with it, and nothing of width × width is ever inverted.
"""

from math import lgamma, log, pi, sqrt

import torch
from torch import Tensor
from torch.linalg import cholesky, qr, solve_triangular


class Posteriors:
    """The last cluster is always empty: it is the prior, with the weight α."""

    def __init__(self, like: Tensor, strength: float, kappa: float, alpha: float) -> None:
        """`like` has the features' width, type and device. `strength` is n₀ = ν₀ − width − 1."""
        self.width, self.strength, self.kappa, self.alpha = len(like), strength, kappa, alpha
        self._counts: list[int] = []
        self._log_determinants: list[float] = []
        self._means = like.new_zeros(0, self.width)
        self._terms = like.new_zeros(0, 3, dtype=torch.float64)  # see `_refresh`
        self._rows = like.new_zeros(0, self.width)  # beyond the owners' length, spare
        self._owners = like.new_zeros(0, dtype=torch.long)
        self._offsets = like.new_zeros(0)  # each row's product with its cluster's mean
        self._open()

    def scores(self, x: Tensor) -> Tensor:
        """log(n_k · Student-t density of x), up to the whitening's constant."""
        along = torch.addmv(self._offsets, self._rows[: len(self._owners)], x, beta=-1).square_()
        squared = (
            (self._means - x).square_().sum(dim=1).index_add_(0, self._owners, along, alpha=-1)
        )
        constant, power, scale = self._terms.T
        return constant - power * (scale * squared.clamp_(min=0)).log1p()

    def add(self, cluster: int, members: Tensor) -> None:
        if not self._counts[cluster]:
            self._open()
        for some in members.split(self.width):
            self._update(cluster, some)
        self._refresh(cluster)

    def _update(self, cluster: int, members: Tensor) -> None:
        kappa, n = self.kappa + self._counts[cluster], len(members)
        own, centre = self._owners == cluster, members.mean(dim=0)
        rows, shift = self._rows[: len(own)][own], centre - self._means[cluster]
        v = members - centre + sqrt(kappa / (kappa + n)) * shift  # Ψ grows by VᵀV
        solved = v - v @ rows.T @ rows
        root = cholesky((solved @ v.T).double() + torch.eye(n, device=v.device))
        new = solve_triangular(root, solved.double(), upper=False).to(rows)
        self._counts[cluster] += n
        self._log_determinants[cluster] += 2 * float(root.diagonal().log().sum())
        mean = self._means[cluster].add_(shift, alpha=n / (kappa + n))
        if len(rows) + n > 2 * self.width:  # as many rows as the width give the same UᵀU
            new = qr(torch.cat([rows, new]), mode="r").R
            self._rows = self._rows[: len(own)][~own]
            self._owners, self._offsets = self._owners[~own], self._offsets[~own]
        else:
            self._offsets[own] = rows @ mean
        self._append(cluster, new, new @ mean)

    def _append(self, cluster: int, rows: Tensor, offsets: Tensor) -> None:
        start, end = len(self._owners), len(self._owners) + len(rows)
        if end > len(self._rows):
            self._rows = torch.cat([self._rows[:start], rows.new_empty(end, self.width)])
        self._rows[start:end] = rows
        self._owners = torch.cat([self._owners, self._owners.new_full((len(rows),), cluster)])
        self._offsets = torch.cat([self._offsets, offsets])

    def _open(self) -> None:
        self._counts.append(0)
        self._log_determinants.append(0.0)
        self._means = torch.cat([self._means, self._means.new_zeros(1, self.width)])
        self._terms = torch.cat([self._terms, self._terms.new_zeros(1, 3)])
        self._refresh(-1)

    def _refresh(self, cluster: int) -> None:
        """A score is constant − power · log(1 + scale · (x − μ)ᵀΨ⁻¹(x − μ))."""
        n, kappa = self._counts[cluster], self.kappa + self._counts[cluster]
        freedom, scale = self.strength + n + 2, kappa / (kappa + 1)
        power = (freedom + self.width) / 2
        volume = (self.width * log(pi / scale) + self._log_determinants[cluster]) / 2
        constant = log(n or self.alpha) + lgamma(power) - lgamma(freedom / 2) - volume
        self._terms[cluster] = self._terms.new_tensor([constant, power, scale])
