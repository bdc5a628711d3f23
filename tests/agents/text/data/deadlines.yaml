# Model-written. For each day on which it is said: the words, and the day meant or null.
# In a pair, the second part is a form such as a model would give for the words.
2026-10-14:  # A Wednesday.
  by October 12: null
  by EOD Wednesday: 2026-10-14
  a week prior to November 10: 2026-11-03
  by March twenty twenty-seven: null
  COB Friday: 2026-10-16
  by Fri: 2026-10-16
  two weeks from today: 2026-10-28
  by 5pm PT Friday: 2026-10-16
  by 10/23: 2026-10-23
  on or before October 30: 2026-10-30
  by end of quarter: 2026-12-31
  in three business days: 2026-10-19
  by Friday: 2026-10-16
  by Friday at 5 p.m.: 2026-10-16
  Friday at the latest: 2026-10-16
  by, um, Friday: 2026-10-16
  Monday morning: 2026-10-19
  this Monday: 2026-10-19
  this coming Tuesday: 2026-10-20
  by Wednesday: null
  a month after the end of November: 2026-12-31
  by the next business day: 2026-10-15
  this Wednesday: 2026-10-14
  next Monday: 2026-10-19
  next Wednesday: 2026-10-21
  Friday next week: 2026-10-23
  Thursday of next week: 2026-10-22
  next week on Thursday: 2026-10-22
  today: 2026-10-14
  later today: 2026-10-14
  tonight: 2026-10-14
  by end of day: 2026-10-14
  by close of business: 2026-10-14
  this afternoon: 2026-10-14
  first thing tomorrow: 2026-10-15
  by noon tomorrow: 2026-10-15
  by end of day tomorrow: 2026-10-15
  the day after tomorrow: 2026-10-16
  the day before Friday: 2026-10-15
  in two weeks: 2026-10-28
  in two weeks' time: 2026-10-28
  within the next ten days: 2026-10-24
  within 48 hours: 2026-10-16
  in a fortnight: 2026-10-28
  in a month: 2026-11-14
  a week from tomorrow: 2026-10-22
  a week from Friday: 2026-10-23
  three days from now: 2026-10-17
  two working days before November 2: 2026-10-29
  a week before the end of the month: 2026-10-24
  by the end of the week: 2026-10-16
  EOW: 2026-10-16
  sometime next week: 2026-10-23
  by the end of next week: 2026-10-23
  by the end of the month: 2026-10-31
  by month-end: 2026-10-31
  by the last day of November: 2026-11-30
  end of next month: 2026-11-30
  by the end of February: 2027-02-28
  end of next quarter: 2027-03-31
  by the end of the year: 2026-12-31
  by the twenty first: 2026-10-21
  by the third: 2026-11-03
  by the 20th of next month: 2026-11-20
  Friday the 23rd: 2026-10-23
  next Friday, October 23rd: 2026-10-23
  by November second: 2026-11-02
  no later than the 5th of January: 2027-01-05
  by March first twenty twenty-seven: 2027-03-01
  by Sept. 1, 2027: 2027-09-01
  2026-12-01: 2026-12-01
  by 23/10: 2026-10-23
  by 11/11: 2026-11-11
  by 30.10.2026: 2026-10-30
  next Friday: null
  Wednesday at five: null
  a week from Wednesday: null
  Monday this week: null
  by next week: null
  next month: null
  early next week: null
  two days before next week: null
  Thursday or Friday: null
  Thursday/Friday: null
  between Monday and Wednesday: null
  October 20-22: null
  after Friday: null
  not before Friday: null
  Friday at the earliest: null
  by Friday if legal signs: null
  Friday-ish: null
  around October 30: null
  last Friday: null
  every Friday: null
  by 3/4: null
  by 11/12/2026: null
  by 0/20: null
  by the 13th: null
  by the end of September: null
  by 1 October 2026: null
  by February 30th: null
  Monday the 21st: null
  by November: null
  mid November: null
  by the end of Q1: null
  by 5 pm: null
  in 36 hours: null
  in 1.5 weeks: null
  in two or three days: null
  in a couple of days: null
  for two weeks: null
  two weeks after the launch: null
  before the October 30 release is cancelled: null
  in a second: null
  soon: null
  bis Freitag: [2026-10-16, {start: weekday, weekday: friday}]
  bis Freitag um 17 Uhr: [2026-10-16, {start: weekday, weekday: friday, time: 17 Uhr}]
  bis zum 3.11.: [2026-11-03, {start: date, day: 3, month: 11}]
  übermorgen: [2026-10-16, {start: today, count: 2}]
  bis Ende des Quartals: [2026-12-31, {start: end of quarter}]
  nächsten Freitag: [null, {start: weekday, weekday: friday, which: next}]
  bis 12. Oktober: [null, {start: date, day: 12, month: 10}]
  Donnerstag oder Freitag: [null, {start: unclear}]
  d'ici demain soir: [2026-10-15, {start: today, count: 1, time: soir}]
  avant le 1er décembre: [2026-12-01, {start: date, day: 1, month: 12}]
  sous 5 jours ouvrés: [2026-10-21, {start: today, count: 5, unit: business days}]
  pour le 3/11: [null, {start: date, day: 3, month: 11}]
  el martes de la semana que viene: [2026-10-20, {start: weekday, weekday: tuesday, which: next week}]
  para el 30 de octubre de 2026: [2026-10-30, {start: date, day: 30, month: 10, year: 2026}]
  a finales del mes que viene: [2026-11-30, {start: end of month, which: next month}]
  até sexta-feira, dia 16: [2026-10-16, {start: date, day: 16, weekday: friday}]
  até quinta-feira, dia 16: [null, {start: date, day: 16, weekday: thursday}]
  entro due settimane: [2026-10-28, {start: today, count: 2, unit: weeks}]
  do końca tygodnia: [2026-10-16, {start: end of week}]
  w ten piątek: [2026-10-16, {start: weekday, weekday: friday, which: this}]
  明年2月10号: [2027-02-10, {start: date, day: 10, month: 2, which: next}]
  за неделю до 10 ноября: [2026-11-03, {start: date, day: 10, month: 11, count: -1, unit: weeks}]
  来週の金曜日までに: [2026-10-23, {start: weekday, weekday: friday, which: next week}]
  １１月５日まで: [2026-11-05, {start: date, day: 5, month: 11}]
  三天内: [2026-10-17, {start: today, count: 3}]
  다음 달 5일까지: [2026-11-05, {start: date, day: 5, which: next month}]
  قبل ٢٥ أكتوبر: [2026-10-25, {start: date, day: 25, month: 10}]
  सोमवार तक: [2026-10-19, {start: weekday, weekday: monday}]
  before we all leave on Friday: [2026-10-16, {start: weekday, weekday: friday}]
2026-10-16:  # A Friday.
  in one business day: 2026-10-19
  end of week: 2026-10-16
  next Tuesday: 2026-10-20
2026-10-17:  # A Saturday.
  by the end of the week: null
  in two business days: 2026-10-20
2026-10-18:  # A Sunday.
  by Friday: 2026-10-23
  next Monday: null
  Friday next week: null
2027-01-31:
  in a month: null
  by December 31: null
  by the 20th: 2027-02-20
  by the 29th: null
  by February 29: null
2027-12-30:
  by January 4: 2028-01-04
  by February 29: 2028-02-29
  end of next quarter: 2028-03-31
