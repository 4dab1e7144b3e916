"""The first guess: the weighted PCA subspace that lies nearest to one crop."""

from functools import lru_cache

import numpy as np

from livefaces.errors import GalleryError
from livefaces.faces.align import CROP_SHAPE
from livefaces.faces.samples import Sample
from livefaces.gallery import Person
from livefaces.identity.people import People
from livefaces.subspace import LIGHTS, WeightedSubspace, dffs, feather, fit_subspace, stack_bases, virtual_samples

WEIGHTS = feather(CROP_SHAPE, (46, 45), 40).ravel()  # with this light, the best on aligned crops in docs/methods.md
LIGHT = LIGHTS["tan-triggs"]
COMPONENTS = 10
MOST_CROPS = 12  # six virtual samples each keep a fit to a few milliseconds
SHIFT = (1, 3)  # pixels; aligned crops move less than the paper's photos
SHORTLIST = 3
SHORTLIST_ODDS = 0.5  # log odds by the descriptor. Pixels alone cannot tell a stranger from a change of light.
MAX_DFFS = 2.6  # for each pixel; 95% of the crops of enrolled people lie nearer
LOADED_PEOPLE = 48  # at 450 KB each


class FirstGuess:
    """A person's subspace is fitted when they are first shortlisted."""

    def __init__(self, people: People) -> None:
        self._people = people
        self._subspace = lru_cache(LOADED_PEOPLE)(self._fit)

    def __call__(self, sample: Sample) -> str | None:
        match = self._people.matcher.match(self._people.descriptor.model([sample]), shortlist=SHORTLIST)
        people = [self._people.by_id[each.person] for each in match.candidates if each.odds > SHORTLIST_ODDS]
        if not people or self._people.gallery.busy:
            return None
        try:
            distances = self.distances(sample, people)
        except GalleryError:  # removed or renamed a moment ago
            return None
        return people[distances.argmin()].name if distances.min() < MAX_DFFS else None

    def distances(self, sample: Sample, people: list[Person]) -> np.ndarray:
        """The (people,) DFFS of a crop, as a root mean square over its pixels."""
        subspaces = [self._subspace(person) for person in people]
        means, bases = np.stack([each.mean for each in subspaces]), stack_bases([each.basis for each in subspaces])
        return dffs(LIGHT(sample.crop[None]).reshape(1, -1), means, bases, WEIGHTS)[0] / WEIGHTS.size**0.5

    def _fit(self, person: Person) -> WeightedSubspace:
        crops = self._people.gallery.crops(person.name)
        crops = crops[:: -(-len(crops) // MOST_CROPS)]
        samples = virtual_samples(LIGHT(crops), np.random.default_rng(0), shift=SHIFT)
        return fit_subspace(samples.reshape(len(samples), -1), WEIGHTS, components=COMPONENTS)
