"""Six scikit-learn models as agents, where a missed illness costs five times a false alarm.

Give a table with its label last, such as the Pima diabetes data. With none, this uses the Wisconsin
breast cancer table (Wolberg, Street and Mangasarian) that comes with scikit-learn.
"""

import argparse

from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from peaslab.agents import ClassifierAgent
from peaslab.environments import LabelledData
from peaslab.experiments import confusion

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table", nargs="?", help="a CSV file whose last column is 1 for ill, else 0")
table = parser.parse_args().table

ILL, WELL = 1, 0
costs = {(ILL, WELL): 5, (WELL, ILL): 1}
if table:
    world = LabelledData.from_file(table, costs=costs)
else:
    inputs, benign = load_breast_cancer(return_X_y=True)
    world = LabelledData(inputs, 1 - benign, costs=costs)

# A scaler inside the pipeline is fitted with the model, and so sees only the training rows.
models = {
    "logistic regression": make_pipeline(StandardScaler(), LogisticRegression()),
    "decision tree": DecisionTreeClassifier(min_samples_leaf=20),
    "random forest": RandomForestClassifier(50),
    "naive Bayes": GaussianNB(),
    "SVM": make_pipeline(StandardScaler(), CalibratedClassifierCV(SVC())),
    "k-nearest neighbours": make_pipeline(StandardScaler(), KNeighborsClassifier(15)),
}

print(f"{'':22}{'the likeliest label':>24}{'the least expected cost':>28}")
print(f"{'':18}" + "    accuracy  recall    cost" * 2)
for name, model in models.items():
    line = f"{name:20}"
    for weigh_costs in (False, True):
        found = confusion(world, ClassifierAgent(model, weigh_costs=weigh_costs))
        line += f"{found.accuracy:10.3f}{found.recall(ILL):8.3f}{0 - found.score:8.3f}  "
    print(line.rstrip())

print(
    f"\nLogistic regression, weighing the costs:\n{confusion(world, models['logistic regression'])}"
)
