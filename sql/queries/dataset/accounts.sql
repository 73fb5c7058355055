-- One row per input row that `where` keeps, with its split. One borrower's accounts have the same draw.
{%- if borrower %}
{%- set keys = borrower.columns | map('identifier') | list %}
{%- set window = 'over (partition by loan.' ~ keys | join(', loan.') ~ ')' %}
{%- endif %}
with labelled as (
    select
        _cutline_row as row_id,
        cast({{ account_id }} as varchar) as account_id,
        {%- if open_from %}
        case when {{ loan_date }} >= date '{{ open_from }}' then null else {{ is_bad }} end as is_bad,
        {%- else %}
        {{ is_bad }} as is_bad,
        {%- endif %}
        cast({{ weight }} as double) as weight,
        cast({{ loan_date }} as date) as loan_date,
        {%- if not borrower %}
        cast(null as varchar) as borrower_id,
        {%- else %}
        case when {{ 'count(*) ' ~ window ~ ' <= ' ~ borrower.max_accounts if borrower.max_accounts else 'true' }} then
            {%- if borrower.is_identifier %}
            'borrower ' || regexp_replace(cast(loan.{{ keys[0] }} as varchar), '[.]0$', '')
            {%- else %}
            min(cast({{ account_id }} as varchar)) {{ window }}
            {%- endif %}
        end as borrower_id,
        {%- endif %}
        {%- if settings.split_column %}
        lower({{ split_label }}) as given_split
        {%- else %}
        case when _cutline_row > {{ data_row_count }} then 'validation' else 'train' end as given_split
        {%- endif %}
    from raw.input as loan
    {%- if settings.bad_when %}
    left join raw.ledger_loans as ledger on loan._cutline_row = ledger.row_id
    {%- endif %}
    where {{ where }}
),

-- Uniform on [0, 1), from a hash, so that an account keeps its split when the file grows or is reordered.
hashed as (
    select
        *,
        cast('0x' || substr(md5(coalesce(borrower_id, account_id) || ':{{ settings.seed }}'), 1, 13) as bigint)
            / {{ 16 ** 13 }}e0 as draw
    from labelled
)

select
    row_id,
    account_id,
    is_bad,
    weight,
    loan_date,
    draw,
    case
        {%- if settings.test_from %}
        when loan_date >= date '{{ settings.test_from }}' then 'test'
        {%- endif %}
        {%- if not (settings.split_column or settings.validation_data or settings.folds) %}
        when draw < {{ settings.validation | double }} then 'validation'
        {%- elif borrower and is_trained %}
        -- Validating on a borrower that a model was trained on would overstate it.
        when given_split = 'validation' and bool_or(given_split = 'train') over (partition by draw) then 'train'
        {%- else %}
        when false then null
        {%- endif %}
        else given_split
    end as split
from hashed
