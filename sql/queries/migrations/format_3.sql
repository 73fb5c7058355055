-- Format 2 to 3. No earlier release kept these dates, the cash or a policy's rules, so they are NULL.
alter table history.batches add column applied_on date;
alter table history.decisions add column applied_on date;
alter table history.outcomes add column as_of date;
alter table history.outcomes add column realised double;
alter table history.decisions add column decided_by varchar;
alter table history.decisions add column grade varchar;
alter table history.decisions add column amount_lent double;
