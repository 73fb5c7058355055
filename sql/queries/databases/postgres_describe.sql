select * from ({{ select }}
) as source limit 0
