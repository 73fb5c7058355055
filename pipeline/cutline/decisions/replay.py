"""The replay: decide held-out accounts through the live path, and compare the results with the back-test."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.common.arrays import to_numpy
from cutline.common.errors import CutlineError
from cutline.common.identifiers import get_code_column, get_unreadable_column
from cutline.common.templates import render_query
from cutline.decisions.decider import Decider, derive_block
from cutline.decisions.promotion import Promotion
from cutline.engines.protocol import Engine
from cutline.engines.tables import Row
from cutline.training.predictors import Array, encode_columns
from cutline.warehouse.reader import WarehouseReader
from cutline.warehouse.state import RunState

MAX_REPLAYED_ACCOUNTS = 20_000


def replay_promotion(reader: WarehouseReader, engine: Engine, state: RunState, row: Row) -> None:
    """Raise if the promotion in `row`, loaded from its JSON, differs from `backtest` on a seeded sample."""
    promotion = Promotion.model_validate_json(row["definition"])
    has_held_out = any(split["split"] != "train" for split in reader.fetch_view("splits"))
    # Stored train scores that are out of fold are not those of the promoted model.
    is_out_of_fold = row["kind"] in ("boosting", "sklearn") or state.settings.get("folds")
    compared = ["decision", "pd", "score"] if has_held_out or not is_out_of_fold else []
    compared += ["decided_by"] if compared and promotion.policy.expressions else []
    # A limit scales gain and loss, and may rest on the pd.
    compared += ["gain", "loss", "flags"] if compared or not promotion.policy.limit else ["flags"]
    markers = [get_unreadable_column(name) for name in promotion.input_columns if name in state.unreadable_columns]
    codes = [get_code_column(c.name) for c in state.input_schema.columns if c.letter_codes]
    select = render_query(
        "decisions/replay_accounts",
        model=row["model"],
        policy=row["policy"],
        columns=[*promotion.input_columns, *markers, *codes],
        compared_columns=compared,
        has_held_out=has_held_out,
        sample_size=MAX_REPLAYED_ACCOUNTS,
    )
    (block,) = engine.fetch_table(select).combine_chunks().to_batches()
    block = derive_block(promotion.input_schema, block)
    decided = Decider(promotion).decide_block(block, encode_columns(promotion.model.predictors, block))
    for name in compared:
        expected = block[f"_cutline_expected_{name}"]
        if len(indices := np.flatnonzero(_find_differences(decided[name], expected))):
            index = int(indices[0])
            raise CutlineError(
                f"Model {row['model']} was not promoted: {name} differs from the back-test for {len(indices):,} of "
                f'{len(block):,} replayed accounts. account_id "{block["_cutline_id"][index]}" has '
                f"{decided[name][index]} live and {expected[index]} in `backtest`. In sql/, change decisions only "
                "through the macros `breaks_even` and `expected_profit`, then run `cutline build`."
            )


def _find_differences(actual: pa.ChunkedArray, expected: pa.Array) -> Array:
    if pa.types.is_floating(actual.type):
        # Spark's functions can differ from DuckDB's in the last digit.
        return ~np.isclose(to_numpy(actual), to_numpy(expected), rtol=1e-12, atol=0, equal_nan=True)
    return to_numpy(pc.not_equal(actual, expected), False) | to_numpy(pc.xor(actual.is_null(), expected.is_null()))
