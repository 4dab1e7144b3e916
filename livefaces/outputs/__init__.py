"""Results out: records, subtitles, annotated video, the report and hooks."""
