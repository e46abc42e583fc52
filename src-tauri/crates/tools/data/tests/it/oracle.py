"""Works out each answer in answers.json again with numpy, scipy and scikit-learn, and compares."""

import json

import numpy as np
from scipy import stats
from sklearn import cluster, linear_model, metrics, preprocessing

table = np.genfromtxt("a.csv", delimiter=",", names=True)
compared = 0


def same(ours, theirs, tolerance=1e-9):
    global compared
    ours, theirs = np.array(ours, float), np.array(theirs, float)
    assert ours.shape == theirs.shape, (ours, theirs)
    np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=1e-300)
    compared += ours.size


def whole_rows(names):
    points = np.column_stack([table[name] for name in names])
    rows = np.flatnonzero(~np.isnan(points).any(axis=1))
    return rows, points[rows]


def statistical_summary(asked, got):
    for name, ours in got["columns"].items():
        x = table[name][~np.isnan(table[name])]
        q1, median, q3 = np.percentile(x, [25, 50, 75])
        keys = "count missing sum min max mean std_dev q1 median q3".split()
        theirs = [len(x), len(table) - len(x), x.sum(), x.min(), x.max(), x.mean(), x.std(ddof=1), q1, median, q3]
        same([ours[key] for key in keys], theirs)
        level = asked.get("confidence_level", 0.95)
        same(ours["confidence_interval"], stats.t.interval(level, len(x) - 1, x.mean(), stats.sem(x)), 1e-7)
        if asked.get("outlier_method") == "zscore":
            outliers = x[np.abs(stats.zscore(x)) > 3]
        else:
            outliers = x[(x < q1 - 1.5 * stats.iqr(x)) | (x > q3 + 1.5 * stats.iqr(x))]
        same(ours["outlier_count"], len(outliers))
        assert set(ours["outliers"]) <= set(outliers)


def correlation_analysis(asked, got):
    correlate = stats.spearmanr if asked.get("method") == "spearman" else stats.pearsonr
    for a, first in enumerate(got["columns"]):
        for b, second in enumerate(got["columns"][:a]):
            _, pair = whole_rows([first, second])
            r, p = correlate(*pair.T)
            same([got["matrix"][a][b], got["matrix"][b][a], got["counts"][a][b]], [r, r, len(pair)])
            same(got["p_values"][a][b], p, 1e-6)


def time_series(asked, got):
    steps, values = whole_rows([asked["value_column"]])
    line = stats.linregress(steps, values[:, 0])
    keys = "slope intercept r_squared p_value".split()
    same([got["trend"][key] for key in keys], [line.slope, line.intercept, line.rvalue**2, line.pvalue], 1e-7)
    period = got["seasonality"]["period"] if got["seasonality"] else 1
    assert period == (12 if asked["value_column"] == "sales" else 1), period

    def design(at):
        return np.column_stack([at, np.eye(period)[at % period]])

    weights, error, *_ = np.linalg.lstsq(design(steps), values[:, 0], rcond=None)
    ahead, freedom = design(steps[-1] + 1 + np.arange(asked["forecast_periods"])), len(steps) - period - 1
    leverage = np.diag(ahead @ np.linalg.inv(design(steps).T @ design(steps)) @ ahead.T)
    reach = stats.t.ppf(0.975, freedom) * np.sqrt(error / freedom * (1 + leverage))
    same([it["value"] for it in got["forecast"]], ahead @ weights)
    # These errors are independent, so allowing for others must cost next to nothing.
    same([(it["high"] - it["low"]) / 2 for it in got["forecast"]], reach, 0.05)
    if period > 1:
        same(got["seasonality"]["effects"], weights[1:] - weights[1:].mean(), 1e-7)


def clustering(asked, got):
    rows, points = whole_rows(got["columns"])
    space = preprocessing.scale(points) if asked.get("standardize") else points
    if asked.get("algorithm") == "hierarchical":
        labels = cluster.AgglomerativeClustering(asked["n_clusters"]).fit_predict(space)
    else:
        labels = cluster.KMeans(asked["n_clusters"], n_init=50, tol=0, random_state=0).fit_predict(space)
    ours = np.array([got["labels"][row] for row in rows])
    same(metrics.adjusted_rand_score(ours, labels), 1)
    same(got["sizes"], sorted(np.bincount(labels), reverse=True))
    same(got["centers"], [points[ours == it].mean(axis=0) for it in range(asked["n_clusters"])])
    same(got["inertia"], sum(((space[labels == it] - space[labels == it].mean(axis=0)) ** 2).sum() for it in set(labels)))


def prediction(asked, got):
    rows, points = whole_rows([asked["target_column"], *asked["feature_columns"]])
    y, x, held = points[:, 0], points[:, 1:], np.isin(rows, got["validation_rows"])
    same(held.sum(), np.ceil(len(rows) * asked.get("validation_split", 0.2)))
    if asked.get("model_type") == "classification":
        x = preprocessing.StandardScaler().fit(x[~held]).transform(x)
        model = linear_model.LogisticRegression(solver="newton-cg", tol=1e-9).fit(x[~held], y[~held])
        same(got["coefficients"], model.coef_, 1e-4)
        same(got["intercepts"], model.intercept_, 1e-4)
        same(got["accuracy"], model.score(x[held], y[held]))
        same(got["confusion"], metrics.confusion_matrix(y[held], model.predict(x[held])))
        return
    model = linear_model.LinearRegression().fit(x[~held], y[~held])
    same([got["intercept"], *got["coefficients"].values()], [model.intercept_, *model.coef_], 1e-7)
    for key, part in [("training", ~held), ("validation", held)][: 1 + held.any()]:
        truth, guess = y[part], model.predict(x[part])
        theirs = [metrics.r2_score(truth, guess), metrics.mean_squared_error(truth, guess) ** 0.5, metrics.mean_absolute_error(truth, guess)]
        same([got[key][it] for it in ["r_squared", "rmse", "mae"]], theirs, 1e-7)
    if x.shape[1] == 1:
        line = stats.linregress(x[~held, 0], y[~held])
        same([*got["standard_errors"].values(), *got["p_values"].values()], [line.stderr, line.pvalue], 1e-6)


with open("answers.json") as answers:
    for asked, got in json.load(answers):
        globals()[asked["analysis_type"]](asked, got)
print(compared)
