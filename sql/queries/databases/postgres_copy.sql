-- Sends the rows of `select` as CSV. A time with a zone becomes the session's local time. NaN in a numeric column,
-- and a date that is infinite or has no four-digit year, become NULL.
copy (
    select
        {%- for type_name in type_names %}
        {%- set cell = 'c' ~ loop.index0 %}
        {%- if type_name in ('date', 'timestamp', 'timestamptz') %}
        case when {{ cell }} >= '0001-01-02' and {{ cell }} < '10000-01-01'
            then {{ cell }}{{ '::timestamp' if type_name == 'timestamptz' }} end
        {%- elif type_name == 'numeric' %}
        nullif({{ cell }}, 'NaN')
        {%- elif type_name == 'money' %}
        {{ cell }}::numeric
        {%- elif type_name == 'bpchar' %}
        {{ cell }}::text
        {%- else %}
        {{ cell }}
        {%- endif %}{{ ',' if not loop.last }}
        {%- endfor %}
    from ({{ select }}
    ) as source ({% for _ in type_names %}c{{ loop.index0 }}{{ ', ' if not loop.last }}{% endfor %})
) to stdout (format csv)
