product=crank

release_id() {
    serial=$(date +%s)

    echo "$product-$serial"
}
