"""An invented item in each layout, with what it must be read as."""

from tests.standardize.review_samples import TA_LINK, as_csv

BUSINESS = {"business_id": "b", "name": "Inn", "stars": 4.5, "review_count": 3}
PARKING = {"WiFi": ["free"], "Parking.lot": ["true"], "hours.Monday": ["08:00-17:30"]}
HOURS = {"Monday": {"open": "08:00", "close": "17:30"}}
HOTEL_KIND = {"name": "hotel", "localized_name": "Hotel"}
ITEMS = {
    "yelp 2013": (
        [
            BUSINESS
            | {"full_address": "1 Elm St\nSte 2\nDover, MA 02030", "open": False, "hours": HOURS}
            | {"categories": ["Bars"], "attributes": {"WiFi": "free", "Parking": {"lot": True}}}
        ],
        {"address": "1 Elm St, Ste 2", "postal_code": "02030", "is_closed": True},
        PARKING | {"category": ["Bars"]},
    ),
    "yelp 2017": (
        [
            BUSINESS
            | {"categories": None, "hours": ["Monday 8:0-17:30"]}
            | {"attributes": ["WiFi: free", "Parking: {'lot': True}"]}
        ],
        {"item_id": "b"},
        PARKING,
    ),
    "yelp 2022": (
        [
            BUSINESS
            | {"categories": "Bars, Tea & Cake", "hours": {"Monday": "8:0-17:30"}, "is_open": 1}
            | {
                "attributes": {
                    "WiFi": "u'free'",
                    "Parking": "{'lot': True, 'valet': None}",
                    "TV": "None",
                }
            }
        ],
        {"is_closed": False},
        PARKING | {"category": ["Bars", "Tea & Cake"]},
    ),
    "yelp dotted csv": (
        as_csv(
            BUSINESS
            | {"categories": "", "attributes.WiFi": "'free'", "attributes.Parking": "{lot: True}"}
            | {"hours.Monday.open": "08:00", "hours.Monday.close": "17:30", "postal_code": "02030"}
        ),
        {"postal_code": "02030"},
        PARKING,
    ),
    "yelp fusion": (
        {
            "businesses": [
                {"id": "b", "alias": "inn", "name": "Inn", "rating": 4, "phone": "+15550100"}
                | {"categories": [{"alias": "bars", "title": "Bars"}], "price": "$$"}
                | {"coordinates": {"latitude": 1.5, "longitude": -2}, "transactions": []}
                | {"location": {"address1": "1 Elm St", "address2": None, "zip_code": "02030"}}
            ],
            "total": 1,
        },
        {"address": "1 Elm St", "longitude": -2, "phone": "+15550100", "alias": "inn"},
        {"category": ["Bars"], "price": ["$$"], "transactions": ["none"]},
    ),
    "yelp fusion without aliases": (
        {
            "total": 1,
            "businesses": [
                {"id": "inn-dover", "name": "Inn", "rating": 4, "review_count": 3}
                | {"categories": [{"alias": "bars", "title": "Bars"}]}
                | {"location": {"address1": "1 Elm St"}}
            ],
            "region": {"center": {"latitude": 1.5, "longitude": -2}},
        },
        {"item_id": "inn-dover", "address": "1 Elm St"},
        {"category": ["Bars"]},
    ),
    "yelp hours on kaggle": (
        "business_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday\n"
        "b,8:0-17:30,None,None,None,None,None,None\n",
        {"item_id": "b", "name": None},
        {"hours.Monday": ["08:00-17:30"]},
    ),
    "yelp attributes on kaggle": (
        "business_id,BusinessAcceptsCreditCards,BusinessParking_garage,WiFi\nb,Na,True,free\n",
        {"item_id": "b", "name": None},
        {"BusinessParking.garage": ["true"], "WiFi": ["free"]},
    ),
    "yelp pages": (
        {
            "Reviews": [],
            "RestaurantInfo": {
                "RestaurantID": "b",
                "Name": "Inn",
                "Address": "9 Elm Blvd SLas Vegas, NV 89109",
            },
        },
        {"address": "9 Elm Blvd S", "city": "Las Vegas", "region": "NV", "postal_code": "89109"},
        {},
    ),
    "amazon 2014": (
        "{'asin': '0001', 'title': \"Mum's \\\"True\\\" None &amp; Caf\\xe9\", 'price': 3.5, "
        "'salesRank': {'Toys': 5}, 'categories': [['Toys', 'Nuts, Bolts']]}\n",
        {"item_id": "0001", "name": 'Mum\'s "True" None & Café'},
        {"category": ["Toys", "Nuts, Bolts"], "price": ["3.5"]},
    ),
    "amazon 2018": (
        [
            {"asin": "B1", "title": "Inn", "main_cat": "Toys", "category": ["Toys", "</span>"]}
            | {"price": "$1,200.00", "details": {"\n RAM: ": "8 GB", "ASIN:": "B1"}, "rank": "5"}
        ],
        {"item_id": "B1"},
        {"category": ["Toys"], "price": ["1200"], "RAM": ["8 GB"]},
    ),
    "amazon 2023": (
        [
            {"parent_asin": "B0", "title": "Inn", "main_category": "Toys", "store": "Acme"}
            | {"average_rating": 4.5, "description": ["One.", "Two."], "price": None}
            | {"details": {"Best Sellers Rank": {"Toys": 5}}}
        ],
        {"item_id": "B0"},
        {"category": ["Toys"], "brand": ["Acme"], "description": ["One. Two."]},
    ),
    "offering": (
        [
            {
                "id": 345,
                "name": "Inn",
                "region_id": 1,
                "hotel_class": 4.0,
                "address": {"street-address": "1 Elm St", "postal-code": "02030"},
            }
        ],
        {"item_id": "345", "address": "1 Elm St", "postal_code": "02030"},
        {"category": ["Hotels"], "hotel_class": ["4"]},
    ),
    "offering of a restaurant": (
        [
            {"id": 345, "name": "Inn", "region_id": 1, "type": "restaurant", "phone": "5550100"}
            | {
                "details": [
                    "Price range: $8 - $12",
                    "Cuisines: Thai, Tea",
                    "Good for: Kids, Groups",
                ]
            }
        ],
        {"phone": "5550100"},
        {"category": ["Restaurants", "Thai", "Tea"], "Price range": ["$8 - $12"]}
        | {"Good for": ["Kids", "Groups"]},
    ),
    "content api": (
        {"location_id": "345", "name": "Inn", "rating": "4.5", "amenities": ["Pool", "Gym"]}
        | {"address_obj": {"street1": "1 Elm St", "street2": "Pier 2"}}
        | {"category": HOTEL_KIND, "subcategory": [HOTEL_KIND]}
        | {"subratings": {"0": {"name": "rate_room", "localized_name": "Rooms", "value": "4.5"}}},
        {"item_id": "345", "address": "1 Elm St, Pier 2"},
        {"category": ["Hotels"], "amenities": ["Pool", "Gym"]},
    ),
    "kaggle us": (
        as_csv(
            {
                "Name": "Inn",
                "Location": "SeaView, MA 02030-1",
                "Type": " Thai, Bar",
                "Reviews": "4 of 5 bubbles",
                "Trip_advisor Url": TA_LINK,
            }
        ).replace("-1", "-1234", 1),
        {"item_id": "345", "city": "SeaView", "postal_code": "02030-1234"},
        {"category": ["Restaurants", "Thai", "Bar"]},
    ),
    "kaggle 31 cities": (
        ",Name,City,Cuisine Style,Ranking,Rating,Price Range,Reviews,URL_TA,ID_TA\n"
        "0,Inn,Dover,\"['Thai', 'Bar']\",1,4.5,$,\"[[], []]\",/Restaurant_Review-g1-d345,d345\n",
        {"item_id": "345", "city": "Dover"},
        {"category": ["Restaurants", "Thai", "Bar"], "price": ["$"]},
    ),
    "kaggle europe": (
        as_csv(
            {
                "restaurant_link": "g12-d345",
                "restaurant_name": "Inn",
                "cuisines": "Thai",
                "meals": "Lunch, Dinner",
                "avg_rating": 4,
            }
        ),
        {"item_id": "345"},
        {"category": ["Restaurants", "Thai"], "meals": ["Lunch", "Dinner"]},
    ),
    "movielens": (
        "movieId,title,genres\n1,Inn (1995),Drama|War\n",
        {"name": "Inn (1995)"},
        {"category": ["Drama", "War"], "year": ["1995"]},
    ),
    "movielens 1m": (
        "1::Inn: Two (1995)::Drama\n",
        {"name": "Inn: Two (1995)"},
        {"category": ["Drama"], "year": ["1995"]},
    ),
    "movielens 100k": (
        "1|Inn (1995)|01-Jan-1995||http://example.com/Inn|1|1" + "|0" * 17 + "\n",
        {"name": "Inn (1995)"},
        {"category": ["Action"], "year": ["1995"]},
    ),
    "own": (
        "ID,Title,Addr,ZIP,Lat,Lng,Avg Rating,No of Reviews,Cast,Has Pool\n"
        '007,Inn,1 Elm St,2030.0,"1,5",2.5°W,4.2,9,Al|Bo,TRUE\n',
        {"item_id": "007", "postal_code": "2030", "latitude": 1.5, "longitude": -2.5},
        {"cast": ["Al", "Bo"], "has_pool": ["true"]},
    ),
    "own books": (
        "isbn,title,author,rating\n01,Inn,Al,4.1\n",
        {"item_id": "01"},
        {"author": ["Al"]},
    ),
}
