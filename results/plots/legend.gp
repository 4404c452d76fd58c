unset label; unset title; unset xlabel; unset ylabel
unset tics; unset border; unset grid; unset logscale
set margins at screen 0, at screen 1, at screen 0.005, at screen 1
set key at screen 0.5, 0.005 center bottom horizontal maxcolumns {{columns}} Left reverse samplen 3
plot [0:1] [0:1] NaN notitle{{entries}}
