import numpy as np
from sklearn.metrics import recall_score
from sklearn.utils.estimator_checks import check_estimator

from upline.ml.ec4prr import EC4PRRClassifier


def test_passes_the_estimator_checks():
    check_estimator(EC4PRRClassifier(rounds=5), on_skip=None)


def test_finds_a_rare_class_under_heavy_tails():
    random = np.random.default_rng(0)
    role = (random.random(2000) < 0.03).astype(int)
    features = np.exp(10 * (random.normal(size=(2000, 4)) + 2.5 * role[:, None]))
    model = EC4PRRClassifier(random_state=0).fit(features[:1000], role[:1000])

    assert recall_score(role[1000:], model.predict(features[1000:]), average=None).min() > 0.85
    assert len(model.estimators_) > 1
    assert all(each.class_count_.tolist() == [role[:1000].sum()] * 2 for each in model.estimators_)
