"""What a promotion keeps of the development accounts, to compare later applications with."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cutline.common.templates import render_query
from cutline.decisions.drift import PD_PREDICTOR, WEIGHT_COLUMN, DriftVariable, count_bins, freeze_bins
from cutline.engines.protocol import Engine
from cutline.engines.tables import Row, build_table, get_table_schemas
from cutline.training.model import Model
from cutline.training.predictors import encode_columns, to_floats

# The sizes of the seeded samples that set the drift bins and the mean effects of accepted accounts.
BIN_SAMPLE_SIZE, ACCEPTED_SAMPLE_SIZE = 100_000, 2_000
_BINS_TABLE = "history.baseline_bins"


@dataclass(frozen=True)
class BinCounter:
    """Converts a block of accounts to its weight in each bin."""

    variables: list[DriftVariable]

    def __call__(self, block: pa.RecordBatch) -> pa.Table:
        columns = encode_columns((variable.predictor for variable in self.variables), block)
        return build_table(_BINS_TABLE, count_bins(self.variables, columns, to_floats(block[WEIGHT_COLUMN])))


def compute_baseline(engine: Engine, model: Model, position: int, split: str) -> tuple[list[DriftVariable], list[Row]]:
    """Return the bins of the score and of each predictor, and the loans of `split` in them."""
    sample = engine.fetch_table(_select_accounts(model, position, split=split, sample_size=BIN_SAMPLE_SIZE))
    variables = [freeze_bins(predictor, sample) for predictor in (PD_PREDICTOR, *model.predictors)]
    accounts = _select_accounts(model, position, split=split)
    engine.write_blocks("cutline_work.bin_counts", accounts, get_table_schemas()[_BINS_TABLE], BinCounter(variables))
    labels = {variable.name: variable.labels for variable in variables}
    rows = engine.run_query("decisions/baseline_bins", split=split)
    return variables, [row | {"bin": labels[row["variable"]][row["bin_number"] - 1]} for row in rows]


def compute_accepted_effects(engine: Engine, model: Model, position: int, name: str) -> dict[str, float]:
    """Return each predictor's mean effect over the accounts that model `name` accepts, if there are any."""
    sample = engine.fetch_table(_select_accounts(model, position, accepted_by=name, sample_size=ACCEPTED_SAMPLE_SIZE))
    effects = model.compute_effects(encode_columns(model.predictors, sample)) if len(sample) else {}
    return {name: np.average(values, weights=to_floats(sample[WEIGHT_COLUMN])) for name, values in effects.items()}


def _select_accounts(model: Model, position: int, **parameters: object) -> str:
    columns = [*predictor.input_columns for predictor in model.predictors]
    return render_query("decisions/scored_accounts", columns=columns, position=position, **parameters)
