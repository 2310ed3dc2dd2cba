"""RF-Graph and XGB-Graph, after GADBench: the paper's 17 features and their neighbours' means."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier
from xgboost import XGBClassifier

from upline.ml.baselines import Forest
from upline.ml.daily import paper_features
from upline.ml.model import Model, Prediction
from upline.ml.registry import MODELS

PEERS = "forest", "rf-graph", "xgb-graph"


def graph_features(case):
    """Means over one hop and over two, in either direction."""
    ledger, own = case.ledger, paper_features(case)
    paid = csr_array((np.ones(len(ledger)), (ledger.source, ledger.target)), shape=(len(own), len(own)))
    linked = (paid + paid.T).sign()
    step = linked / np.maximum(linked.sum(axis=1), 1)[:, None]
    own = np.arcsinh(own * 1e12)
    return {"features": np.hstack([own, step @ own, step @ (step @ own)]).astype(np.float32)}


class GraphPeer(Model):
    slow = True  # only the unlabelled accounts' roles are compared

    def fit(self, case, labels):
        self.roles = labels.roles
        self.present, first = np.unique(labels.first, return_inverse=True)
        balanced = len(first) / len(self.present) / np.bincount(first)[first]
        self.classifier = self.build().fit(
            self.features(case)[labels.accounts], first, sample_weight=balanced
        )
        return self

    def predict(self, case, accounts):
        scores = np.zeros((len(accounts), len(self.roles)))
        scores[:, self.present] = self.classifier.predict_proba(self.features(case)[accounts])
        return Prediction.from_scores(self.roles, scores)

    def features(self, case):
        return case.kept("graph-peer-features", lambda: graph_features(case))["features"]


class RFGraph(GraphPeer):
    def build(self):
        return RandomForestClassifier(100, random_state=self.seed)


class XGBGraph(GraphPeer):
    def build(self):
        return XGBClassifier(random_state=self.seed, n_jobs=1)


class PlainForest(Forest):
    slow = True


def register():
    MODELS["forest"] = f"{__name__}:PlainForest"
    MODELS.update({"rf-graph": f"{__name__}:RFGraph", "xgb-graph": f"{__name__}:XGBGraph"})
