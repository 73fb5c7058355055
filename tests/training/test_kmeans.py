import numpy as np
import pytest
from sklearn.cluster import KMeans

from cutline.training.clustering.fitting import find_centres
from cutline.training.clustering.kmeans import refine_centres

RNG = np.random.default_rng(0)
POINTS, WEIGHT = RNG.random((3, 500)).round(1) ** 2, RNG.integers(1, 4, 500).astype(float)


def test_refinement_matches_scikit_learn_from_the_same_start():
    start = np.random.default_rng(1).random((4, 3)) * 0.8
    expected = KMeans(4, init=start, n_init=1, tol=0).fit(POINTS.T, sample_weight=WEIGHT)
    inertia, centres = refine_centres(POINTS, WEIGHT, start, 0)
    assert centres == pytest.approx(expected.cluster_centers_)
    assert inertia == pytest.approx(expected.inertia_)


def test_search_finds_clusters_as_tight_as_those_of_scikit_learn():
    expected = KMeans(5, n_init=20, random_state=0).fit(POINTS.T, sample_weight=WEIGHT).inertia_
    assert refine_centres(POINTS, WEIGHT, find_centres(POINTS, WEIGHT, 5, seed=1), 0)[0] < 1.01 * expected


def test_a_point_midway_between_centres_joins_only_the_first():
    _, centres = refine_centres(np.array([[0.0, 1.0, 2.0]]), np.ones(3), np.array([[0.0], [2.0]]), 0)
    assert centres.tolist() == [[0.5], [2.0]]
