"""The networks' parts against plain versions, and what each neural source is for."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from course_utils.pipeline import History, Popular, SelfAttention, TwoStage, TwoTower
from course_utils.pipeline.sources.neural import Sequences
from tests.pipeline.shops import GROUP_SIZE, club_items, clubs, courses

torch = pytest.importorskip("torch")
transformer = pytest.importorskip("course_utils.pipeline.networks.transformer")
pytestmark = pytest.mark.slow


def test_the_blocked_softmax_has_the_loss_and_gradients_of_pytorchs():
    torch.manual_seed(0)
    states, embeddings = (torch.randn(n, 8, dtype=float, requires_grad=True) for n in (600, 30))
    targets, shares = torch.randint(30, (600,)), torch.rand(600, dtype=float)
    ours = transformer.FullSoftmax.apply(states, embeddings, targets, shares)
    plain = shares @ torch.nn.functional.cross_entropy(
        states @ embeddings.T, targets, reduction="none"
    )
    torch.testing.assert_close(ours, plain)
    gradients = [torch.autograd.grad(2 * loss, (states, embeddings)) for loss in (ours, plain)]
    torch.testing.assert_close(*gradients)


def test_a_position_sees_its_past_and_not_its_future():
    torch.manual_seed(0)
    network = transformer.Transformer(20, k=8, n_blocks=2, n_heads=2, dropout=0)
    first, second = network(torch.tensor([[1, 2, 3, 4, 5], [1, 2, 9, 4, 5]]))
    assert torch.isclose(first, second).all(dim=1).tolist() == [True, True, False, False, False]


@pytest.mark.parametrize("source", [SelfAttention(max_length=7), TwoTower(max_length=7)])
def test_an_epoch_predicts_each_event_but_a_users_first_once_from_the_one_before(source):
    rng = np.random.default_rng(0)
    bounds = np.append(0, rng.integers(0, 30, 200).cumsum())
    events = np.arange(bounds[-1])
    pairs = []
    for batch in source.epoch(Sequences(events, np.ones(len(events)), bounds), rng):
        if isinstance(source, TwoTower):
            pairs += zip(batch[0].max(axis=1), batch[1], strict=True)
        else:
            pairs += zip(batch[0][:, :-1].ravel(), batch[0][:, 1:].ravel(), strict=True)
    expected = [(event - 1, event) for event in np.setdiff1d(events, bounds)]
    assert sorted(pair for pair in pairs if pair[1] >= 0) == expected


def test_self_attention_learns_what_comes_next():
    log = courses()
    known, last = log[log["order"] < 9], log[log["order"] == 9]
    lists = TwoStage([SelfAttention()], n_trees=0).fit(known).recommend(top_n=2)
    assert len(lists.merge(last)) > 0.9 * len(last)


def test_two_towers_recommend_an_item_with_no_events_to_its_club():
    items = club_items(4 * GROUP_SIZE + 4 * GROUP_SIZE)
    model = TwoStage([TwoTower()], items=items, n_trees=0).fit(clubs())
    lists = model.recommend(top_n=3, allowed=items["item"][4 * GROUP_SIZE :])
    assert lists["score"].notna().all()
    assert (lists["item"] // GROUP_SIZE % 4 == lists["user"] % 4).mean() > 0.95


def test_the_logq_correction_keeps_popular_items_on_top():
    rng = np.random.default_rng(0)
    shares = 1 / np.arange(1, 101)
    chosen = rng.choice(100, 6_000, p=shares / shares.sum())
    log = pd.DataFrame({"user": np.arange(6_000) // 10, "item": chosen, "order": np.arange(6_000)})
    lists = [
        TwoStage([source], repeats=True, n_trees=0).fit(log).recommend(top_n=5)
        for source in (TwoTower(), Popular())
    ]
    assert lists[0]["item"].isin(lists[1]["item"]).mean() > 0.6


def test_training_leaves_pytorchs_generator_as_it_was():
    before = torch.get_rng_state()
    SelfAttention(n_epochs=1).fit(History.of(courses(20)), 0)
    assert torch.equal(torch.get_rng_state(), before)


def test_without_pytorch_a_saved_model_serves_and_fitting_names_the_command(tmp_path):
    model = TwoStage([TwoTower(n_epochs=1)], n_trees=0).fit(clubs())
    model.save(tmp_path / "model.zip")
    program = """
import sys

class Absent:
    def find_spec(self, name, *_):
        if name == "torch":
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Absent())
from course_utils.pipeline import TwoStage

model = TwoStage.load("model.zip")
lists = model.recommend([0])
print(lists["item"].tolist())
model.fit(lists)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.strip() == str(model.recommend([0])["item"].tolist())
    assert "pip install torch" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SelfAttention(k=10, n_heads=4), "multiple of n_heads"),
        (lambda: SelfAttention(dropout=1), "dropout must be"),
        (lambda: TwoTower(temperature=0), "temperature must be positive"),
        (lambda: TwoStage([SelfAttention()], n_trees=0).fit(clubs()), "'time' or 'order'"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
