"""`realmode grade`: a specification of cases, run over many submissions.

1. `roster` turns the paths into students, from the files that `uploads` lists. `course` joins them
   to a worksheet and to the adjustments.
2. `workspace` unpacks one student in a temporary folder, and `pool` gives that to a worker.
   `privacy` knows which files are the teacher's.
3. There `cases.subject` builds the program, and `cases.trial` runs it with a case's inputs.
4. `cases.judge` applies the expectations and rules, and shrinks a failing input.
   `cases.explanation` runs that again to find the line at fault.
5. The verdicts are plain data, of which `outputs` writes the reports, with Jinja's `templates`.
"""
