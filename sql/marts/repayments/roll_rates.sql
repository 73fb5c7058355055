-- A month with no row makes no pair, with the month before or with the month after.
{% set states = [('current', 0, 1), ('1-29', 1, 30), ('30-59', 30, 60), ('60-89', 60, 90), ('90+', 90, none)] %}

{% if var('has_ledger', false) %}
with months as (
    select
        book.weight
        {%- for _, low, high in states %},
        {{ months_in_state(low, high) }} as from_{{ low }},
        {{ months_before_state(low, high) }} as to_{{ low }}
        {%- endfor %}
    from {{ source('raw', 'ledger') }} as ledger
    inner join {{ source('raw', 'book') }} as book on ledger.row_id = book.row_id
    left join {{ source('raw', 'ledger') }} as later on ledger.row_id = later.row_id and ledger.block + 1 = later.block
),

pairs as (
    select unnest(
        [
            {%- for from_state, from_low, _ in states %}{% for to_state, to_low, _ in states %}
            {
                'from_state': '{{ from_state }}', 'to_state': '{{ to_state }}', 'position': {{ 100 * from_low + to_low }},
                'accounts': sum(weight * bit_count(from_{{ from_low }} & to_{{ to_low }}))
            },
            {%- endfor %}{% endfor %}
        ],
        recursive := true
    )
    from months
)
{% else %}
with pairs as (select '' as from_state, '' as to_state, 0 as position, 0e0 as accounts)
{% endif %}

select from_state, to_state, accounts, accounts / sum(accounts) over (partition by from_state) as share
from pairs
where accounts > 0
order by position
