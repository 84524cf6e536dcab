"""A disk that promises only what was synced. It watches a folder, and makes what a power cut could leave."""

import os
from itertools import product

SECTOR = 512


class Disk:
    """Keeps each version of a file, and of the list of names, since that was last synced."""

    def __init__(self, folder):
        self._folder = folder
        self._open = {}  # By inode. While a file is open, no other can take its inode.
        self._contents, self._listings = {}, []
        self.look()
        self._contents = {inode: versions[-1:] for inode, versions in self._contents.items()}

    def look(self):
        listing = {path.name: path.stat().st_ino for path in self._folder.iterdir()}
        _note(self._listings, listing)
        for name, inode in listing.items():
            if inode not in self._open:
                self._open[inode], self._contents[inode] = os.open(self._folder / name, os.O_RDONLY), [b""]
        for inode in {inode for listing in self._listings for inode in listing.values()}:
            descriptor = self._open[inode]
            _note(self._contents[inode], os.pread(descriptor, os.fstat(descriptor).st_size, 0))

    def sync(self, inode):
        """A file's sync does not save its name: that takes a sync of the folder."""
        versions = self._listings if inode == self._folder.stat().st_ino else self._contents.get(inode, [])
        del versions[:-1]

    def cut(self, chance):
        """The bytes by name after a power cut, and whether any file was torn, not merely out of date."""
        names = sorted({name for listing in self._listings for name in listing})
        left, torn = {}, False
        for name in names:
            if inode := chance.choice(self._listings).get(name):
                left[name] = _mixed(self._contents[inode], chance)
                torn |= left[name] not in self._contents[inode] and not name.endswith("-shm")
        return left, torn

    def close(self):
        for descriptor in self._open.values():
            os.close(descriptor)


def _note(versions, version):
    if not versions or versions[-1] != version:
        versions.append(version)


def _mixed(versions, chance):
    """Any of its sizes, and any version of each sector. Where a version ends early, the rest is zeros."""
    if len(versions) == 1:
        return versions[0]
    sizes = sorted(map(len, versions))
    size = chance.choice([len(versions[-1]), chance.choice(sizes), chance.randint(sizes[0], sizes[-1])])
    stale_share, step = chance.choice(list(product([0, 0.05, 0.5, 1], [SECTOR, 8 * SECTOR])))
    sectors = []
    for start in range(0, size, step):
        version = chance.choice(versions[:-1]) if chance.random() < stale_share else versions[-1]
        sectors.append(version[start : start + step].ljust(step, b"\0"))
    return b"".join(sectors)[:size]
