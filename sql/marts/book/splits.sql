select
    split,
    loans,
    unknown_loans,
    bads + goods as accounts,
    bads,
    goods,
    {{ ratio('bads', 'bads + goods') }} as bad_rate
from {{ ref('int_splits') }}
order by split
