import io
import zipfile

import numpy as np
import pytest
from scipy.special import expit

from upline.errors import InputError
from upline.ml.auto.boosting import Examples, Recipe, boost
from upline.ml.auto.logistic import logistic
from upline.ml.auto.recogniser import SHIPPED, Recogniser
from upline.ml.auto.trees import DEPTH


@pytest.fixture(scope="module")
def learned():
    """Role 0 needs two features together, and role 1 another alone. The rest are noise."""
    codes = np.random.default_rng(0).integers(256, size=(4000, 20), dtype=np.uint8)
    holds = np.c_[(codes[:, 3] > 100) & (codes[:, 7] < 60), codes[:, 11] > 200]
    examples = Examples.from_scratch(codes[:3000], holds[:3000], np.ones(3000))
    trees = boost(examples, np.arange(20), Recipe(60, 0.3, rows=800), np.random.default_rng(0))
    return trees, codes[3000:], holds[3000:]


def test_boosting_finds_the_rule(learned):
    trees, codes, holds = learned
    assert ((trees.margins(codes) > 0) == holds).mean() > 0.99


def test_margins_match_a_plain_walk_down_each_tree(learned):
    trees, codes, _ = learned
    expected = np.zeros((40, 2))
    for row in range(40):
        for feature, cut, value in zip(trees.feature, trees.cut, trees.value, strict=True):
            node = 1
            for _ in range(DEPTH):
                node = 2 * node + int(codes[row, feature[node]] > cut[node])
            expected[row] += value[node]
    np.testing.assert_allclose(trees.margins(codes[:40]), expected)


def test_contributions_add_up_and_go_to_the_features_that_matter(learned):
    trees, codes, holds = learned
    moved = trees.contributions(codes, np.zeros(len(codes), int))

    np.testing.assert_allclose(trees.baseline[0] + moved.sum(axis=1), trees.margins(codes)[:, 0], atol=1e-9)
    assert set(np.argsort(-moved[holds[:, 0]].mean(axis=0))[:2]) == {3, 7}


def test_logistic_recovers_a_known_line():
    rng = np.random.default_rng(0)
    inputs = rng.normal(0, 3, (20_000, 1))
    slope, shift = logistic(inputs, rng.random(20_000) < expit(0.5 * inputs[:, 0] - 1), np.ones(20_000), 1)
    assert (slope[0], shift) == pytest.approx((0.5, -1), abs=0.05)


def altered(**changes):
    with np.load(SHIPPED) as arrays:
        np.savez(content := io.BytesIO(), **dict(arrays) | changes)
    return content.getvalue()


def bomb():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("roles.npy", bytes(2**28 + 1))
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"account,role\n", "isn't an Upline model"),
        (lambda: SHIPPED.read_bytes()[:5000], "damaged"),
        (lambda: altered(roles=np.array([object()] * 7)), "damaged"),
        (lambda: altered(roles=np.array(["one"])), "damaged"),
        (lambda: altered(**{"roles.feature": np.load(SHIPPED)["roles.feature"] + 60_000}), "damaged"),
        (lambda: altered(edition=np.array("other")), "other features"),
        (bomb, "unpacks to over"),
    ],
)
def test_a_bad_model_file_is_refused(tmp_path, content, message):
    (tmp_path / "model").write_bytes(content())
    with pytest.raises(InputError, match=message):
        Recogniser.read(tmp_path / "model")
