"""DirectedWalk as its rule reads, in plain Python: the reference for tests and timings."""

from bisect import bisect_left, bisect_right
from functools import cache
from itertools import accumulate


class PlainWalks:
    def __init__(self, ledger, rule):
        self.rule, self.target, self.time = rule, ledger.target.tolist(), ledger.time.tolist()
        self.paid_by = [[] for _ in range(len(ledger.accounts))]
        for transfer, source in enumerate(ledger.source.tolist()):
            self.paid_by[source].append(transfer)
        self.count = cache(self.count)

    def following(self, transfer):
        """The payee's later transfers within the interval. A transfer's number is its place in the order."""
        theirs, deadline = self.paid_by[self.target[transfer]], self.time[transfer] + self.rule.interval
        return theirs[
            bisect_right(theirs, transfer) : bisect_left(theirs, deadline, key=self.time.__getitem__)
        ]

    def every_walk(self, start):
        return [walk for transfer in self.paid_by[start] for walk in self.continued((start,), transfer)]

    def continued(self, walk, transfer):
        walk = (*walk, self.target[transfer])
        onward = self.following(transfer) if len(walk) < self.rule.length else []
        return [longer for step in onward for longer in self.continued(walk, step)] or [walk]

    def count(self, transfer, steps):
        """The walks of up to `steps` transfers that begin with this one."""
        return sum(self.count(step, steps - 1) for step in self.following(transfer)) or 1 if steps > 1 else 1

    def within_budget(self, start, random):
        first, steps = self.paid_by[start], self.rule.length - 1
        running = list(accumulate(self.count(transfer, steps) for transfer in first))
        budget = int(self.rule.budgets(len(first)))
        if not first or running[-1] <= budget:
            return self.every_walk(start)
        return [
            self.sampled(start, step, random) for step in random.choices(first, cum_weights=running, k=budget)
        ]

    def sampled(self, start, transfer, random):
        walk = [start, self.target[transfer]]
        while (steps := self.rule.length - len(walk)) and (onward := self.following(transfer)):
            weights = [self.count(step, steps) for step in onward] if steps > 1 else None
            transfer = random.choices(onward, weights)[0]
            walk.append(self.target[transfer])
        return tuple(walk)
