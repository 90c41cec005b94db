# Model-written. For each step of the data set, counted from 1: a write's records or a read's SQL.
# The schema has no primary keys, so the writes choose ids. The SQL finds records by name alone.
# A read with `unsupported` has a label that does not follow from the writes, and is not scored.
1:
  - {type: Student, id: maria, values: {full_name: Maria Rodriguez, grade_level: sophomore, major: Computer Science}}
  - {type: School, id: riverside, values: {name: Riverside University, city: Chicago}}
  - {type: AttendanceRelation, values: {student: maria, school: riverside}}
2:
  - {type: Course, id: algorithms, values: {course_name: Intro to Algorithms, term: Fall 2025, status: ongoing}}
  - {type: EnrollmentRelation, values: {student: maria, course: algorithms}}
3:
  - type: Teacher
    id: alan
    values: {full_name: Alan Whitaker, title: associate professor, subject_area: Computer Science}
  - {type: TeachingRelation, values: {teacher: alan, course: algorithms}}
4:
  - {type: Student, id: daniel, values: {full_name: Daniel Park, grade_level: junior, major: Mathematics}}
  - {type: AttendanceRelation, values: {student: daniel, school: riverside}}
5:
  - {type: Course, id: algebra, values: {course_name: Linear Algebra, term: Fall 2025, status: ongoing}}
  - {type: EnrollmentRelation, values: {student: daniel, course: algebra}}
  - {type: Teacher, id: nina, values: {full_name: Nina Fischer, title: lecturer, subject_area: Mathematics}}
  - {type: TeachingRelation, values: {teacher: nina, course: algebra}}
6: SELECT major FROM Student WHERE full_name = 'Maria Rodriguez'
7: &grade SELECT grade_level FROM Student WHERE full_name = 'Maria Rodriguez'
8: &maria_school |
  SELECT name FROM School h
  JOIN AttendanceRelation a ON a.school = h.id JOIN Student s ON s.id = a.student
  WHERE full_name = 'Maria Rodriguez'
9: &maria_courses |
  SELECT course_name FROM Course c
  JOIN EnrollmentRelation e ON e.course = c.id JOIN Student s ON s.id = e.student
  WHERE full_name = 'Maria Rodriguez'
10: |
  SELECT full_name FROM Teacher t
  JOIN TeachingRelation r ON r.teacher = t.id JOIN Course c ON c.id = r.course
  WHERE course_name = 'Intro to Algorithms'
11: &title SELECT title FROM Teacher WHERE full_name LIKE '%Alan Whitaker'
12: &algebra_teacher |
  SELECT full_name FROM Teacher t
  JOIN TeachingRelation r ON r.teacher = t.id JOIN Course c ON c.id = r.course
  WHERE course_name = 'Linear Algebra'
13: |
  SELECT count(*) FROM AttendanceRelation a JOIN School h ON h.id = a.school
  WHERE name = 'Riverside University'
14:
  unsupported: No write puts a course at a school. The SQL assumes that it is at its students' school.
  sql: |
    SELECT DISTINCT course_name FROM Course c
    JOIN EnrollmentRelation e ON e.course = c.id
    JOIN AttendanceRelation a ON a.student = e.student JOIN School h ON h.id = a.school
    WHERE status = 'ongoing' AND name = 'Riverside University'
15:
  unsupported: No write puts a teacher at a school. The SQL assumes that they are at their students'.
  sql: |
    SELECT full_name FROM Teacher t WHERE NOT EXISTS (
      SELECT 1 FROM TeachingRelation r JOIN EnrollmentRelation e ON e.course = r.course
      JOIN AttendanceRelation a ON a.student = e.student JOIN School h ON h.id = a.school
      WHERE r.teacher = t.id AND name = 'Riverside University')
16:
  - {type: Course, id: algorithms, values: {status: completed}}
17: SELECT status FROM Course WHERE course_name = 'Intro to Algorithms'
18:
  - {type: Teacher, id: alan, values: {title: full professor}}
19: *title
20: SELECT full_name FROM Teacher WHERE lower(title) IS NOT 'full professor'
21:
  - {type: Student, id: maria, values: {grade_level: junior}}
22: *grade
23:
  - {type: Student, id: daniel, values: {major: null}}
24: SELECT major FROM Student WHERE full_name = 'Daniel Park'
25: SELECT full_name FROM Student WHERE major IS NULL
26:
  - {type: EnrollmentRelation, delete: true, values: {student: daniel, course: algebra}}
  - {type: Course, id: analysis, values: {course_name: Real Analysis, term: Spring 2026, status: ongoing}}
  - {type: EnrollmentRelation, values: {student: daniel, course: analysis}}
  - {type: TeachingRelation, values: {teacher: nina, course: analysis}}
27: |
  SELECT course_name FROM Course c
  JOIN EnrollmentRelation e ON e.course = c.id JOIN Student s ON s.id = e.student
  WHERE full_name = 'Daniel Park'
28: |
  SELECT count(*) FROM EnrollmentRelation e JOIN Course c ON c.id = e.course
  WHERE course_name = 'Linear Algebra'
29:
  - {type: EnrollmentRelation, delete: true, values: {student: maria, course: algorithms}}
30: *maria_courses
31:
  - {type: School, id: riverside, values: {name: Riverside Institute of Technology}}
32: *maria_school
33: |
  SELECT name FROM School h
  JOIN AttendanceRelation a ON a.school = h.id JOIN Student s ON s.id = a.student
  WHERE full_name = 'Daniel Park'
34:
  - {type: Course, id: analysis, values: {status: cancelled}}
35: SELECT status FROM Course WHERE course_name = 'Real Analysis'
36: |
  SELECT course_name FROM Course c
  JOIN EnrollmentRelation e ON e.course = c.id JOIN Student s ON s.id = e.student
  WHERE full_name = 'Daniel Park' AND status = 'ongoing'
37:
  - {type: Teacher, id: nina, delete: true}
38: *algebra_teacher
39: SELECT full_name FROM Teacher
40:
  unsupported: >-
    No write puts a course at a school, or changes the status of the course of step 5.
    The SQL assumes that a course is at its present students' school.
  sql: |
    SELECT DISTINCT course_name FROM Course c
    JOIN EnrollmentRelation e ON e.course = c.id
    JOIN AttendanceRelation a ON a.student = e.student JOIN School h ON h.id = a.school
    WHERE status = 'ongoing' AND name = 'Riverside Institute of Technology'
41: |
  SELECT DISTINCT course_name FROM Course c
  JOIN EnrollmentRelation_history e ON e.course = c.id JOIN Student s ON s.id = e.student
  WHERE full_name = 'Daniel Park'
