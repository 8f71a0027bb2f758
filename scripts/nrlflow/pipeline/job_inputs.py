"""What a job is made from, by role."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Item = TypeVar("Item")
Other = TypeVar("Other")

LISTS = ("files", "needs", "choice", "splits", "embeddings")


@dataclass(frozen=True)
class JobInputs(Generic[Item]):
    """Earlier jobs while planning, and their folders while running."""

    data: Mapping[str, Item] = field(default_factory=dict)  # the parts of the data set that the job may read
    files: Sequence[Item] = ()  # downloads, or the user's files as they were read
    needs: Sequence[Item] = ()  # in the order of the recipe's `needs`
    choice: Sequence[Item] = ()  # the search that picks the job's settings, if there is one
    splits: Sequence[Item] = ()  # of the edges
    embeddings: Sequence[Item] = ()

    def __iter__(self) -> Iterator[Item]:
        return (item for items in self.named(lambda item: item).values() for item in items)

    def named(self, convert: Callable[[Item], Other]) -> dict[str, list[Other]]:
        """By the names that the rules give their inputs: each part of the data, and each other role."""
        roles = {part: [item] for part, item in self.data.items()}
        roles |= {role: getattr(self, role) for role in LISTS}
        return {role: [convert(item) for item in items] for role, items in roles.items() if items}

    @staticmethod
    def from_named(named: Mapping[str, Sequence[Other]]) -> "JobInputs[Other]":
        data = {role: items[0] for role, items in named.items() if role not in LISTS}
        return JobInputs(data, **{role: items for role, items in named.items() if role in LISTS})
