set product gimlet
set machine [info hostname]

set out [open [lindex $argv 0] w]
puts $out "#define PRODUCT \"$product\""

puts $out "#define ORIGIN \"$machine\""
close $out
