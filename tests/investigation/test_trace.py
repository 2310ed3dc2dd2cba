import pandas as pd
import pytest

EXAMPLE = [("O", "A", 100), ("V", "A", 100), ("A", "B", 100), ("P", "A", 100), ("A", "C", 150)]


def write_list(path, rows, first_day=1):
    lines = (
        f"{payer},{payee},{amount},2024-03-{day:02} 12:00,EUR\n"
        for day, (payer, payee, amount) in enumerate(rows, first_day)
    )
    path.write_text("source,target,amount,timestamp,currency\n" + "".join(lines))
    return path


@pytest.fixture(scope="module")
def example(new_case, tmp_path_factory):
    case = new_case(timezone="UTC")
    case.load(write_list(tmp_path_factory.mktemp("example") / "example.csv", EXAMPLE))
    return case


@pytest.fixture
def trace(example, upline):
    def column(name, *arguments):
        rows = upline("trace", example.path, *arguments, "--format", "json").rows
        return {row["account"]: row[name] for row in rows}

    return column


def test_the_default_is_pro_rata(trace):
    assert trace("holds", "V") == {"B": 50, "C": 37.5, "A": 12.5}
    assert trace("received", "V") == {"B": 50, "C": 37.5, "A": 100}


def test_all_methods_side_by_side(example):
    table = example.trace("V", "all").set_index("account").loc[["B", "C", "A"]]
    assert table[["fifo", "lifo", "pro-rata", "libr"]].T.to_numpy().tolist() == [
        [0, 100, 0],
        [100, 0, 0],
        [50, 37.5, 12.5],
        [0, 50, 50],
    ]


def test_backward(trace):
    assert trace("supplied", "C", "--backward", "--method", "FIFO") == {"V": 100, "P": 50, "A": 0}


@pytest.mark.parametrize(
    "choice",
    [
        ["A", "--transfer", "example.csv:6"],
        ["--transfer", "1:6"],
        ["A", "--counterparty", "C"],
        ["A", "--since", "2024-03-04"],
    ],
)
def test_chosen_transfers(trace, choice):
    assert trace("holds", *choice) == {"C": 150}


def test_flows_by_hop(example):
    assert example.trace_flows("V").drop(columns="currency").to_numpy().tolist() == [
        [1, "V", "A", 100],
        [2, "A", "B", 50],
        [2, "A", "C", 37.5],
    ]


@pytest.mark.parametrize(("account", "method", "backward"), [("V", "fifo", False), ("C", "pro-rata", True)])
def test_compared_traces_are_the_same_as_their_parts(example, account, method, backward):
    methods, requests = example.compare_traces(account, method, backward=backward)
    pd.testing.assert_frame_equal(methods, example.trace(account, "all", backward=backward))
    pd.testing.assert_frame_equal(requests, example.requests(account, method, backward=backward))


def test_the_table_for_people_sums_up(example, upline):
    outcome = upline("trace", example.path, "V")
    assert "Traced 100.00 EUR: no statement 87.5%, still held 12.5%." in outcome.err
    assert "37.50" in outcome.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["B"], "Try --backward"),
        (["V", "--method", "newest"], "no tracing method"),
        (["V", "--transfer", "example.csv:6"], "is not a payment of V"),
        (["V", "--transfer", "other.csv:6"], "No files are called other.csv"),
        (["V", "--output", "trace.pdf"], ".csv or .xlsx"),
        ([], "Name an account"),
    ],
)
def test_bad_input_is_explained(example, upline, arguments, message):
    outcome = upline("trace", example.path, *arguments)
    assert outcome.status == 1
    assert message in outcome.err


def test_the_kept_ledger_follows_loads_and_survives_damage(example, tmp_path):
    before = example.trace("V")
    example.load(write_list(tmp_path / "later.csv", [("B", "D", 100)], first_day=20))
    assert example.trace("V").set_index("account")["holds"]["D"] == 50
    example.unload("later.csv")
    pd.testing.assert_frame_equal(example.trace("V"), before)
    (kept,) = (example.path / "cache/ledger").glob("*/time.npy")
    kept.write_bytes(kept.read_bytes()[:-8])
    pd.testing.assert_frame_equal(example.trace("V"), before)
