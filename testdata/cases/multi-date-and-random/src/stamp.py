import datetime
import uuid

day = datetime.datetime.now().strftime("%d/%m/%Y")


token = uuid.uuid4()

print(f"built = {day} {token}")
