alter table {{ table }} drop column {{ row_column }}
