import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import torch

import openbench
from openbench.api import Detector, Items, Strategy
from openbench.protocols.pool.labelling import Labelling
from openbench_plugins.acil.detectors.margin import Margin
from openbench_plugins.acil.learner.incremental import Incremental


def trace_of(record, home):
    return np.load(next(home.glob(f"runs/*/*{record.id[:12]}.npz")))


@dataclass
class First(Strategy):
    def select(self, state, count):
        return state.unlabelled[:count]


def test_a_committee_finds_every_class_sooner_than_chance(cli, tail, home):
    (record,) = cli.json("run", "committee-t", tail, "--batch", 10, "--json")
    metrics, trace = record["metrics"], np.load(next(home.glob("runs/*/*.npz")))
    assert metrics["coverage"] == 100
    assert metrics["saving_100"] > 60
    assert np.array_equal(np.load(tail)["labels"][trace["rows"]], trace["labels"])
    assert len(set(trace["rows"])) == metrics["labels"] == 10 * metrics["rounds"]
    assert len(set(trace["labels"][: metrics["labels_100"] - 1])) == 11
    assert record["curves"]["new_classes"][-1] > 0  # it stopped as soon as it could
    assert sum(record["seconds"].values()) <= 2 * record["seconds"]["total"] + 0.01


def test_a_seed_decides_the_run_and_the_first_draw_is_shared(tail, home):
    runs = openbench.run("margin,k-center", tail, seeds="0-1", rounds=3)
    rows = [trace_of(record, home)["rows"].tolist() for record in runs]
    assert [len(order) for order in rows] == [9] * 4  # batches of 1%
    assert rows[0][:3] == rows[1][:3] != rows[2][:3]
    (again,) = openbench.run("margin", tail, rounds=3, force=True)
    assert trace_of(again, home)["rows"].tolist() == rows[0]


def test_ids_say_nothing_of_a_sorted_files_labels(tail):
    records = openbench.run(First, tail, seeds="0-19", batch=20)
    assert abs(np.mean([record.metrics["saving_90"] for record in records])) < 25
    assert records[0].training == "frozen"


def test_rounds_budget_and_pool_each_end_a_run(tail):
    def labels(**options):
        return openbench.run("random", tail, **options)[0].curves["labels"]

    assert labels(batch=10, rounds=1) == [10]
    assert labels(batch=10, budget=25) == [10, 20, 25]
    assert labels(batch=200, rounds=9) == [200, 332]
    assert labels(batch=999) == [332]


def test_a_noisy_oracle_hides_classes_and_invents_none(tail, home):
    (record,) = openbench.run("random", tail, oracle="noisy", error_rate=0.3, batch=332)
    trace = trace_of(record, home)
    truth = np.load(tail)["labels"][trace["rows"]]
    assert record.metrics["wrong_labels"] == (truth != trace["labels"]).sum()
    assert 70 < record.metrics["wrong_labels"] < 130
    firsts = np.unique(trace["labels"], return_index=True)[1]
    assert np.array_equal(truth[firsts], trace["labels"][firsts])


def test_analyses_change_no_pick(cli, tail, home):
    options = {"batch": 10, "rounds": 4}
    (plain,) = openbench.run("margin", tail, **options)
    (studied,) = openbench.run("margin", tail, rivals="margin,rmd", test_set=tail, **options)
    assert np.array_equal(trace_of(plain, home)["rows"], trace_of(studied, home)["rows"])
    curves = studied.curves
    assert curves["new_classes by margin"] == [None, *curves["new_classes"][1:]]
    assert plain.metrics["test_accuracy"] is None
    labels = np.load(tail)["labels"]
    ceiling = 100 * np.isin(labels, trace_of(studied, home)["labels"][:10]).mean()
    assert ceiling - 10 < curves["test_accuracy"][0] <= ceiling + 1e-3
    (board,) = cli.json("leaderboard", "tail.npz", "--format", "json")
    assert [row["method"] for row in board["rows"]] == ["margin"]
    assert (
        "each rival's batch" in cli("run", "margin", tail, "--rounds", 2, "-o", "rivals=rmd").stdout
    )


def test_predefined_validation_is_cut_from_the_pool_and_shows_known_classes_only(tail, monkeypatch):
    seen, fit = [], Incremental.fit
    monkeypatch.setattr(Incremental, "fit", lambda *all: seen.append(all[1:]) or fit(*all))
    openbench.run("margin", tail, validation="predefined", batch=10, rounds=2)
    known, validation = seen[0]
    assert (len(known.items), len(validation.items)) == (332 - 23, 23)
    assert set(validation.labels.tolist()) <= set(known.labels.tolist())
    assert torch.cdist(validation.items.features, known.items.features).min() > 0.1
    nearest = torch.cdist(
        validation.items.features[validation.ids], known.items.features[known.ids]
    )
    assert torch.equal(known.labels[nearest.argmin(1)], validation.labels)


def test_ask_and_tell_with_any_names():
    labelling = Labelling(Margin(), Incremental(), Items.of(torch.randn(9, 4)), seed=0)
    first = labelling.ask(3)
    assert labelling.ask(3) == first
    labelling.tell(first, ["owl", "fox", "owl"])
    assert labelling.state.known.labels.tolist() == [0, 1, 0]
    assert sorted(first + labelling.ask(99)) == list(range(9))


def test_a_faulty_method_is_named(tail):
    class Repeats(Strategy):
        def select(self, state, count):
            return state.known.ids[:count]

    class NotANumber(Detector):
        def score(self, batch):
            return batch.features[:, 0].log()

    with pytest.raises(ValueError, match="Repeats was asked for 3 unlabelled"):
        openbench.run(Repeats, tail)
    with pytest.raises(ValueError, match="NotANumber gave a score that is NaN"):
        openbench.run(NotANumber, tail)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("margin --batch 0", "batch must be a whole number from 1"),
        ("margin --rounds many", "rounds must be"),
        ("margin --known 2", "Unknown option 'known'"),
        ("margin --oracle same-class", "cannot say 'which class?'"),
        ("sync-al --oracle which-class", "cannot say 'same class?'"),
        ("margin --protocol stream", "cannot run Margin"),
        ("sync --protocol pool", "cannot run SynC"),
        ("margin -o budget=0", "budget of 0"),
        ("margin -o setting=reload", "needs images"),
        ("ash-s -o variant=images", "needs images"),
        ("margin -o test_set=nowhere", "no file or folder at nowhere"),
        ("margin -o test_set=photos", "holds 32 features a row, but photos holds images"),
        ("margin --protocol single-step -o shares=100", "percentages between 0 and 100"),
        ("margin --protocol single-step -o shares=0.01", "is 0"),
    ],
)
def test_mistakes_are_refused(cli, tail, photos, arguments, message):
    method, *flags = arguments.split()
    assert message in cli.refusal("run", method, tail, *flags)


def test_the_single_step(cli, tail):
    np.savez("open.npz", features=np.random.default_rng(1).normal(size=(50, 32)))
    command = ("run", "rmd,random", tail, "--protocol", "single-step", "--batch", 10)
    command += ("-o", "shares=10%, 5%", "-o", "open_set=open.npz")
    rmd, random = cli.json(*command, "--json")
    curves = rmd["curves"]
    assert curves["share"] == [5, 10]
    assert min(curves["auroc"] + curves["open_auroc"]) > 90
    assert curves["open_items"] == [10, 10]
    assert 0 < curves["novel_classes"][0] <= curves["novel_items"][0] == 10
    assert rmd["metrics"]["auroc"] == pytest.approx(np.mean(curves["auroc"]))
    assert random["metrics"]["auroc"] is None
    assert random["metrics"]["novel_items"] < rmd["metrics"]["novel_items"]
    assert rmd["options"]["learner"]["patience"] == 15
    assert not rmd["changed"]
    assert "Open AUROC" in cli(*command).stdout
    assert "single step at 5, 10%" in cli("leaderboard", "tail.npz").stdout


def test_a_sweep_over_folds_gives_rows_on_one_board(cli, tail):
    cli(
        "run",
        "margin",
        tail,
        "--protocol",
        "single-step",
        "-o",
        "validation=k-fold",
        "--sweep",
        "folds=2,5",
        "-o",
        "shares=10",
    )
    (board,) = json.loads(cli("leaderboard", "tail.npz", "--format", "json").stdout)
    assert {row["method"] for row in board["rows"]} == {"margin", "margin folds=2"}


def test_a_rival_draws_on_no_generator_of_the_method(tail):
    Path("dice.py").write_text(
        "import numpy as np\nfrom openbench.api import Detector\nclass Cast(Detector):\n"
        "    def score(self, batch): return np.random.rand(len(batch))\n"
    )
    alone, watched = (
        openbench.run("dice.py:Cast", tail, batch=4, rivals=rivals)[0]
        for rivals in (None, "dice.py:Cast,rmd ridge=1e+2")
    )
    assert alone.metrics == watched.metrics


def test_seeds_that_never_train_share_the_row(cli):
    np.savez("easy.npz", features=np.random.rand(40, 3), labels=np.arange(40) % 4)
    records = openbench.run("margin", "easy.npz", batch=7, seeds=range(8))
    assert {record.training for record in records} == {"frozen", "head only"}
    ((row,),) = (b["rows"] for b in cli.json("leaderboard", "easy.npz", "--format", "json"))
    assert (len(row["seeds"]), row["training"]) == (8, "head only")


def test_single_steps_defaults_are_for_the_learner_alone(tail):
    @dataclass
    class Own(openbench.api.Detector):
        epochs: int = 3

        def score(self, batch):
            return batch.features[:, 0]

    (record,) = openbench.run(Own, tail, protocol="single-step", shares="20")
    assert (record.options["method"]["epochs"], record.options["learner"]["epochs"]) == (3, 200)


def test_features_too_large_to_square_are_refused(cli):
    np.savez("huge.npz", features=np.full((4, 2), -1e20), labels=[0, 0, 1, 1])
    assert "Scale the features down" in cli.refusal("run", "k-center", "huge.npz")
