# Written by spillbench, data included. To draw it again: gnuplot THIS_FILE > IMAGE
set encoding utf8
set terminal {{terminal}} noenhanced background 'white'
series = {{series}}
{{styles}}set border 3 linewidth 0.8 linecolor '#333333'
set tics out nomirror scale 0.5, 0.25
set style fill solid 1 noborder
unset key
set multiplot
set label 1 {{title}} at screen 0.5, 1 - 14.0 / {{height}} center font ',{{title_size}}'
set label 2 {{subtitle}} at screen 0.5, 1 - 32.0 / {{height}} center font ',9' textcolor '#555555'

