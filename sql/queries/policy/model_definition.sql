-- One row: a model as JSON.
select definition from raw.models where model = {{ model | literal }}
