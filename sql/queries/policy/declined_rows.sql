-- One row per input row whose status says that it was declined.
select * from raw.input as loan where {{ is_declined }}
